#!/usr/bin/env node
// The package's executable. Starts the disk worker, then loads the bundle of server.ts.
import nodeModule, { createRequire } from 'node:module';
import { startWatchedWorker, type WatchedWorker } from '../vault/disk/threads.ts';

interface Bundle {
  main: (argv: string[], diskWorker: WatchedWorker) => Promise<void>;
}

// The first response depends on this worker, so it starts while the bundle loads.
const diskWorker = startWatchedWorker('#disk-worker');
// Node 22 and later can cache compiled code between runs.
(nodeModule as { enableCompileCache?: () => void }).enableCompileCache?.();
const { main } = createRequire(import.meta.url)('./main.cjs') as Bundle;
void main(process.argv.slice(2), diskWorker);
