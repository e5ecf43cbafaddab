import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      // These two are left to tsc, which sees the names that the scripts of a folder share.
      "no-undef": "off",
      "no-unused-vars": "off",
      "no-var": "error",
      "prefer-const": "error",
      eqeqeq: ["error", "smart"],
    },
  },
];
