// Paths are relative to the top of the repository, from which scripts/lint-scripts runs ESLint.
import js from "@eslint/js";
import stylistic from "@stylistic/eslint-plugin";
import { defineConfig } from "eslint/config";
import globals from "globals";

export default defineConfig([
    {
        extends: [js.configs.recommended],
        plugins: { "@stylistic": stylistic },
        rules: {
            "curly": "error",
            "eqeqeq": "error",
            "no-var": "error",
            "prefer-const": "error",
            "@stylistic/indent": ["error", 4],
            "@stylistic/max-len": ["error", 120],
            "@stylistic/quotes": ["error", "double"],
            "@stylistic/semi": "error",
        },
    },
    {
        // These files are concatenated into one classic script.
        files: ["sim/output/page/*.js"],
        languageOptions: { sourceType: "script", globals: globals.browser },
    },
]);
