// Measures the time from a process's start to its first result. A cold start has no index, and a warm start has one.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchOverHttp, type Session } from '../launch.ts';
import {
  createWordSearch,
  runBacklinks,
  runOverview,
  timeAndCheck,
  type CallTool,
  type Check,
  type RoundQuery,
} from './checked-queries.ts';
import { measureMaxHealthLatency } from './health-latency.ts';
import { getPeakResidentMegabytes, printRow, waitUntilIdle } from './measure.ts';
import {
  createClientCaller,
  createShellCaller,
  deleteState,
  getIndexMegabytes,
  launchServer,
  publishIndex,
  type Bench,
  type Target,
  type Transport,
} from './servers.ts';
import { measureWithStartBaseline, printStartRow, timeFromStart } from './start-baseline.ts';
import type { Page, Workload } from './workload.ts';

/** Longer than an idle server waits before it begins to publish its index. */
const PUBLICATION_WAIT_MS = 2500;

function listFirstQueries(workload: Workload): [name: string, runQuery: RoundQuery][] {
  const queries: [string, RoundQuery][] = [['search', createWordSearch(workload)]];
  const [linkedNote] = workload.linked;
  if (linkedNote !== undefined) queries.push(['backlinks', (callTool) => runBacklinks(callTool, workload, linkedNote)]);
  queries.push(['overview', (callTool) => runOverview(callTool, workload)]);
  return queries;
}

function timeServerStart(target: Target, transport: Transport, runQuery: RoundQuery, round: number): Promise<number> {
  return timeFromStart(
    () => launchServer(target, transport),
    (session) => runQuery(createClientCaller(session), round),
  );
}

async function waitUntilPublished({ pid }: Session): Promise<void> {
  await sleep(PUBLICATION_WAIT_MS);
  await waitUntilIdle(pid);
}

/** Measures the cold start over stdio. The last round also waits for the publication, for the peak memory. */
async function measureStdioBuild(bench: Bench): Promise<void> {
  const { workload, coldRoundCount } = bench;
  let peakMegabytes = NaN;
  async function launchAndRecordPeak(): Promise<Session> {
    const session = await launchServer(bench, 'stdio');
    async function stop(): Promise<void> {
      await waitUntilPublished(session);
      peakMegabytes = getPeakResidentMegabytes(session.pid);
      await session.stop();
    }
    return { ...session, stop };
  }
  const timing = await measureWithStartBaseline(bench, coldRoundCount, (round) => {
    deleteState(bench);
    return timeFromStart(
      round === coldRoundCount - 1 ? launchAndRecordPeak : () => launchServer(bench, 'stdio'),
      (session) => createWordSearch(workload)(createClientCaller(session), round),
    );
  });
  printStartRow('Cold start to first search, stdio', timing);
  printRow('  Peak memory', peakMegabytes, 'MB');
}

/** Measures one cold start over HTTP, and polls /health from before the handshake until the index is published. */
async function measureHttpBuild(bench: Bench): Promise<void> {
  let peakMegabytes = NaN;
  let maxLatencyMs = NaN;
  const timing = await measureWithStartBaseline(bench, 1, async (round) => {
    deleteState(bench);
    let session: Session | undefined;
    let elapsedMs = NaN;
    try {
      maxLatencyMs = await measureMaxHealthLatency(async (startPolling) => {
        elapsedMs = await timeAndCheck(async () => {
          session = await launchOverHttp(bench.env, bench.directory, startPolling);
          return createWordSearch(bench.workload)(createClientCaller(session), round);
        });
        await waitUntilPublished(session as Session);
        peakMegabytes = getPeakResidentMegabytes((session as Session).pid);
      });
    } finally {
      await session?.stop();
    }
    return elapsedMs;
  });
  printStartRow('Cold start to first search, http', timing);
  printRow('  Peak memory', peakMegabytes, 'MB');
  printRow('  Maximum latency of /health', maxLatencyMs, 'ms');
}

export async function measureBuilds(bench: Bench): Promise<void> {
  await measureStdioBuild(bench);
  await measureHttpBuild(bench);
  await publishIndex(bench);
  printRow('Index size', getIndexMegabytes(bench), 'MB');
}

export async function measureWarmStarts(bench: Bench, transport: Transport): Promise<void> {
  for (const [name, runQuery] of listFirstQueries(bench.workload)) {
    const timing = await measureWithStartBaseline(bench, bench.warmRoundCount, (round) =>
      timeServerStart(bench, transport, runQuery, round),
    );
    printStartRow(`Warm start to first ${name}`, timing);
  }
}

/** A command is timed until it exits, so a cold one includes the publication. */
export async function measureShellCommands(bench: Bench, indexState: 'Cold' | 'Warm'): Promise<void> {
  const isCold = indexState === 'Cold';
  for (const [name, runQuery] of listFirstQueries(bench.workload)) {
    const timing = await measureWithStartBaseline(bench, isCold ? 1 : bench.warmRoundCount, (round) => {
      if (isCold) deleteState(bench);
      return timeAndCheck(() => runQuery(createShellCaller(bench), round));
    });
    printStartRow(`${indexState} ${name} command`, timing);
  }
}

async function runNodeSearch(callTool: CallTool): Promise<Check> {
  const { total } = await callTool<Page>('org_roam_search_nodes');
  return () => assert.ok(total > 0, 'org_roam_search_nodes returned no node');
}

export async function measureOrgStarts(bench: Bench): Promise<void> {
  const orgTarget = { ...bench, env: { ...bench.env, MCP_TOOLS: 'org-roam' } };
  const coldTiming = await measureWithStartBaseline(bench, bench.coldRoundCount, (round) => {
    deleteState(bench);
    return timeServerStart(orgTarget, 'stdio', runNodeSearch, round);
  });
  printStartRow('Cold start to first node search', coldTiming);
  await publishIndex(bench);
  const warmTiming = await measureWithStartBaseline(bench, bench.warmRoundCount, (round) =>
    timeServerStart(orgTarget, 'stdio', runNodeSearch, round),
  );
  printStartRow('Warm start to first node search', warmTiming);
}
