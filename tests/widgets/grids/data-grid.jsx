import { DataGrid } from "@mui/x-data-grid";
import { createRoot } from "react-dom/client";
import { COLUMNS, ROWS, host } from "../shared.js";

// Its free edition draws at most 100 rows to a page, and of those only what is in view.
const columns = COLUMNS.map((field) => ({ field, width: 130 }));
createRoot(host).render(<DataGrid columns={columns} rows={ROWS} getRowId={(row) => row.Name} />);
window.model = () => ROWS;
