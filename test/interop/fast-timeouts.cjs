// Preloaded into a server process. Divides the 5-minute timer of an upload, and Node's request timeouts, by 60.
const http = require('node:http');

const SPEED_FACTOR = 60;
const realSetTimeout = setTimeout;
globalThis.setTimeout = (callback, delayMs, ...args) =>
  realSetTimeout(callback, delayMs === 300_000 ? delayMs / SPEED_FACTOR : delayMs, ...args);

const { createServer } = http;
http.createServer = (listener) => {
  const server = createServer({ connectionsCheckingInterval: 50 }, listener);
  return server.once('listening', () => {
    server.requestTimeout /= SPEED_FACTOR;
    server.headersTimeout /= SPEED_FACTOR;
  });
};
