export default {
  // Relative, as a proxy may serve Ballast under a path.
  base: './',
  logLevel: 'error',
  build: { reportCompressedSize: false, modulePreload: { polyfill: false } },
};
