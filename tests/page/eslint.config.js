// For use from the repository's root.
import js from "@eslint/js";
import globals from "globals";

export default [
    js.configs.recommended,
    {
        rules: {
            curly: "error",
            eqeqeq: "error",
            "no-nested-ternary": "error",
            "no-shadow": "error",
            "prefer-const": "error",
            // Names from a trace must stay text.
            "no-restricted-properties": [
                "error",
                { property: "innerHTML" },
                { property: "outerHTML" },
                { property: "insertAdjacentHTML" },
            ],
        },
    },
    { files: ["src/page/script/*.js"], languageOptions: { globals: globals.browser } },
    // What a test hands to the browser runs there.
    { files: ["tests/page/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
