import type { Replay } from '../../contract/oversight.ts'
import { count, replayText, SIMULATED } from '../../contract/oversight-words.ts'
import { spanOf } from '../../oversight/period.ts'
import { replay } from '../../oversight/replay.ts'
import { loadPolicy } from '../../policy/load.ts'
import { print } from '../common.ts'
import { inertJson, styled, table } from '../inbox/text.ts'
import type { Options } from './commands.ts'
import { withHistory } from './history.ts'

function textOf(result: Replay): string {
  const { calls, since, until, unguarded, unguarded_calls, erased, tools } = result
  const stopped = unguarded_calls.map(({ action_id, at, was, summary, because }) => [
    action_id,
    at.slice(0, 10),
    was,
    summary,
    because.join(', '),
  ])
  const volumes = tools.map((tool) => [
    tool.name,
    ...[
      tool.calls,
      tool.asked_before,
      tool.asked_after,
      tool.newly_denied,
      tool.newly_allowed,
      tool.unguarded,
    ].map(count),
  ])
  return [
    result.simulated && styled('yellow', SIMULATED),
    `Replayed ${count(calls)} calls from ${since.slice(0, 10)} to ${until.slice(0, 10)}.`,
    styled('bold', replayText(result)),
    unguarded > 0 && table(['Action', 'Date', 'Was', 'Call', 'Let through by'], stopped),
    unguarded > stopped.length && `And ${count(unguarded - stopped.length)} more.`,
    calls > 0 &&
      table(
        ['Tool', 'Calls', 'Asked before', 'Asked after', 'Newly denied', 'Newly allowed', 'Unguarded'],
        volumes,
      ),
    erased > 0 && `${count(erased)} more calls were erased, and could not be judged.`,
  ]
    .filter(Boolean)
    .join('\n\n')
}

export async function runReplay(file: string, options: Options): Promise<void> {
  const proposed = loadPolicy(file)
  const { since, until } = options
  const result = await withHistory(options, (records) =>
    replay(records, proposed, spanOf({ since, until }, records.store.now(), 90)),
  )
  if (result.unguarded > 0) process.exitCode = 1
  await print(options.json ? inertJson(JSON.stringify(result)) : textOf(result))
}
