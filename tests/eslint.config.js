// Paths are from the repository's root, where `scripts/lint` runs.
import js from "@eslint/js";
import globals from "globals";

const inPage = [
  "core/**/*.js",
  "tests/pages/**/*.js",
  "tests/frameworks/{*.jsx,vue.js}",
  "tests/widgets/{monaco.js,shared.js,editors/*,grids/*}",
];

export default [
  { ignores: ["**/target/", ".venv/", "tests/pages/built/", "core/src/page/script/generated/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "smart"],
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: inPage, ignores: ["core/src/macros/**"], languageOptions: { globals: globals.browser } },
  { ignores: [...inPage, "extension/**"], languageOptions: { globals: globals.node } },
  { files: ["extension/**/*.js"], languageOptions: { globals: { ...globals.browser, chrome: "readonly" } } },
  // It sends functions to pages.
  { files: ["tests/field/person.mjs"], languageOptions: { globals: globals.browser } },
  {
    // The code that calls these is written beside them, when a flow is exported.
    files: ["core/src/flows/export/helpers.mjs"],
    languageOptions: { globals: globals.browser },
    rules: { "no-unused-vars": "off" },
  },
  {
    files: ["**/*.jsx"],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
    // ESLint does not count a component's use in JSX.
    rules: { "no-unused-vars": ["error", { varsIgnorePattern: "^[A-Z]" }] },
  },
];
