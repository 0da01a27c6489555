import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", "corpus/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-nested-ternary": "error" } },
  {
    files: ["reports/page/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      // Names from a binary must stay text.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
  { files: ["tests/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
