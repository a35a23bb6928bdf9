// Bundles each app, with its page, into tests/pages/built/.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

await build({
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  entryPoints: ["keys.jsx", "react.html", "react.jsx", "vue.html", "vue.js"],
  outdir: "../pages/built",
  bundle: true,
  minify: true,
  jsx: "automatic",
  loader: { ".html": "copy" },
  // This build of Vue compiles templates in the page, so the app needs no bundler plug-in.
  alias: { vue: "vue/dist/vue.esm-bundler.js" },
  define: {
    __VUE_OPTIONS_API__: "true",
    __VUE_PROD_DEVTOOLS__: "false",
    __VUE_PROD_HYDRATION_MISMATCH_DETAILS__: "false",
  },
  logLevel: "error",
});
