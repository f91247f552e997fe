import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "prefer-const": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: `Identifier[name=/^(${markupSinks.join("|")})$/]`,
          message: "Users' text must stay text: build elements with parts/dom.js.",
        },
      ],
    },
  },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, Chart: "readonly" } } },
];
