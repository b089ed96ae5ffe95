import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client'
import type { ChannelHealth } from '../contract/notify.ts'
import { countUnfinished } from '../gateway/figures.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { requireReady } from '../gateway/health.ts'
import { channelHealth } from '../notify/outbox/health.ts'
import type { Api } from './route.ts'

/** Anyone may ask, so the database is asked no more often than this. */
const FRESH_FOR = 1000

type Sample = [value: number, labels?: Record<string, string>]

function registryOf(gateway: Gateway): Registry {
  const registry = new Registry()
  const define = (
    kind: typeof Counter | typeof Gauge,
    name: string,
    help: string,
    labelNames: string[],
    read: () => Sample[] | Promise<Sample[]>,
  ): void => {
    ;new (kind as typeof Gauge)({
      name: `yesonce_${name}`,
      help,
      labelNames,
      registers: [registry],
      async collect() {
        // With the database away, the node's own figures must still be served.
        const samples = await Promise.resolve(read()).catch((): Sample[] => [])
        this.reset()
        for (const [value, labels = {}] of samples) this.inc(labels, value)
      },
    })
  }
  const { counts } = gateway.store
  define(Gauge, 'ready', 'Whether this node answers requests.', [], async () => [
    [
      await requireReady(gateway).then(
        () => 1,
        () => 0,
      ),
    ],
  ])
  define(Gauge, 'actions', 'Unfinished actions on all nodes.', ['status'], async () =>
    (await countUnfinished(gateway)).map(({ status, count }) => [count, { status }]),
  )
  define(Gauge, 'calls_under_way', 'Calls that this node has sent and not yet recorded.', [], () => [
    [gateway.sending.size],
  ])
  define(Gauge, 'audit_entries', 'The length of the audit log.', [], () => [[gateway.store.feed.seq]])
  define(Counter, 'events_total', 'Audit entries that this node wrote.', ['type'], () =>
    // That count would tell a reviewer that the request which just came is a drill.
    [...counts.entries]
      .filter(([type]) => type !== 'drill.started')
      .map(([type, count]) => [count, { type }]),
  )
  define(Counter, 'commits_total', 'Flushed commits.', [], () => [[counts.commits]])
  define(Counter, 'commit_commands_total', 'Commands in those commits.', [], () => [[counts.commands]])
  define(Counter, 'commit_failures_total', 'Batches that the database did not take.', [], () => [
    [counts.failures],
  ])
  const perChannel = (name: string, help: string, figure: (health: ChannelHealth) => number): void =>
    define(Gauge, `notices_${name}`, help, ['channel'], async () =>
      (await channelHealth(gateway)).map((health) => [figure(health), { channel: health.name }]),
    )
  perChannel('owed', 'Notices not delivered yet.', ({ owed }) => owed)
  perChannel('retrying', 'Owed notices that have failed at least once.', ({ retrying }) => retrying)
  perChannel('failed', 'Notices that were given up.', ({ failed }) => failed)
  perChannel('oldest_seconds', 'The age of the oldest owed notice.', ({ oldest_owed_at: at }) =>
    at === null ? 0 : (gateway.store.now() - Date.parse(at)) / 1000,
  )
  define(
    Gauge,
    'socket_lost',
    "Whether this node cannot keep a channel's connection to Slack.",
    ['channel'],
    async () =>
      (await channelHealth(gateway)).flatMap(({ name, socket }): Sample[] =>
        socket ? [[Number(socket.error !== null), { channel: name }]] : [],
      ),
  )
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 50 })
  return registry
}

export function addMetricsRoute(api: Api): void {
  let registry: Registry | undefined
  let last: { at: number; text: Promise<string> } | undefined
  api.route({
    method: 'GET',
    path: '/metrics',
    summary: 'Counts for Prometheus. They name no person, tool or argument.',
    access: 'anyone',
    response: 'text/plain',
    async handle({ reply }) {
      registry ??= registryOf(api.gateway)
      if (!last || Date.now() - last.at > FRESH_FOR) last = { at: Date.now(), text: registry.metrics() }
      reply.type(registry.contentType).send(await last.text)
      return reply
    },
  })
}
