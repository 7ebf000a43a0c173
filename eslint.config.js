import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "dist/", "static/editor.min.js", "static/vendor/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["*.js", "tests/editor/**", "benchmarks/effort/**"], languageOptions: { globals: globals.node } },
];
