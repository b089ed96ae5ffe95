import { erase, type Targets } from '../../gateway/audit/erase.ts'
import { findValue, type Search } from '../../gateway/audit/find.ts'
import { type ConfigOption, print, withRecords } from '../common.ts'
import { counted } from './words.ts'

type Options = ConfigOption & Partial<Search> & { yes?: boolean; reason?: string }

export function eraseContent(ids: string[], options: Options): Promise<void> {
  const { value, reason } = options
  if ((ids.length === 0) === (value === undefined)) throw new Error('Give either action ids or --value.')
  if (value === undefined && (options.argument !== undefined || options.anywhere)) {
    throw new Error(
      '--argument and --anywhere say where to look for --value. Give that instead of action ids.',
    )
  }
  if (value?.trim() && reason?.toLowerCase().includes(value.trim().toLowerCase())) {
    throw new Error('--reason is kept for ever, so it must not repeat the value. Use a ticket number.')
  }
  return withRecords(options, async ({ store, loaded }) => {
    const targets =
      value === undefined
        ? { actions: ids, runs: [], entries: [] }
        : await findValue(store, { ...options, value })
    const found = describe(targets)
    if (value !== undefined && !options.yes) {
      if (found.length === 0) return print('Nothing holds that value.')
      for (const line of found) await print(line)
      throw new Error('Nothing was erased. Add --yes to erase what is listed, for good.')
    }
    const { actions, runs, entries, kept } = await erase(store, targets, { cause: 'request', reason })
    await print(
      `Erased the content of ${counted(actions, 'action')}, ${counted(runs, 'run')} and ${counted(entries, 'entry', 'entries')}.`,
    )
    if (!(await store.database.purge()))
      kept.push("Old pages are still in SQLite's write-ahead log, which was busy.")
    if (loaded.config.audit.archive) await print('What was shipped to the archive is still there.')
    if (kept.length > 0) throw new Error(`Not erased; run this again later:\n${kept.join('\n')}`)
  })
}

function describe({ actions, runs, entries }: Targets): string[] {
  return [
    ...actions,
    ...runs.map(({ agent, id }) => `run ${JSON.stringify(id)} of ${agent}`),
    ...entries.map((seq) => `entry ${seq}`),
  ]
}
