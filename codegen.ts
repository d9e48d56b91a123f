import type { CodegenConfig } from '@graphql-codegen/cli';

// The build runs it once for the tests' operations, and once for the console's.
const folder = process.env.CODEGEN_FOLDER ?? 'test';

const config: CodegenConfig = {
  schema: 'schema.graphql',
  documents: [`${folder}/**/*.{ts,tsx}`, `!${folder}/generated/**`],
  ignoreNoDocuments: true,
  importExtension: '.ts',
  generates: {
    [`${process.env.CODEGEN_OUTPUT ?? `${folder}/generated`}/`]: {
      preset: 'client',
      presetConfig: { fragmentMasking: false },
      config: {
        documentMode: 'string',
        useTypeImports: true,
        enumsAsTypes: true,
        scalars: { ID: 'string', Date: 'string', DateTime: 'string', JSON: 'unknown' },
      },
    },
  },
};

export default config;
