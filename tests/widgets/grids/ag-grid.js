import { AllCommunityModule, ModuleRegistry, createGrid } from "ag-grid-community";
import { COLUMNS, ROWS, host } from "../shared.js";

ModuleRegistry.registerModules([AllCommunityModule]);
const columnDefs = COLUMNS.map((field, x) => ({ field, headerName: field, width: 130, pinned: x ? null : "left" }));
createGrid(host, { columnDefs, defaultColDef: { filter: true, floatingFilter: true }, rowData: ROWS });
window.model = () => ROWS;
