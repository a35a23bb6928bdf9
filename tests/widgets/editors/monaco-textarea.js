import { createMonaco } from "../monaco.js";

createMonaco({ editContext: false });
