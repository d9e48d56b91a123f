export default {
  base: '/graphql/',
  logLevel: 'error',
  build: { reportCompressedSize: false },
};
