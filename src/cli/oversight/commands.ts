import { type Command, Option } from 'commander'
import type { DrillRequest, PeriodQuery } from '../../contract/oversight.ts'
import { type ConfigOption, command, print, withRecords } from '../common.ts'

export interface Options extends ConfigOption, PeriodQuery {
  json?: true
  month?: string | true
  html?: string
}

function withPeriod(parent: Command, usual: string): Command {
  return parent
    .option('--since <when>', `a date, a time or an age (default: ${usual} before the end)`)
    .option('--until <when>', 'a date, a time or an age (default: now)')
    .option('--json', 'print JSON')
}

export function addCommands(program: Command): void {
  withPeriod(
    command(program, 'report', 'Show whether reviewers still read: measures, warnings and drills'),
    '30d',
  )
    .addOption(
      new Option('--month [YYYY-MM]', 'the monthly review, with advice (default: last month)').conflicts([
        'since',
        'until',
      ]),
    )
    .addOption(new Option('--html <file>', 'write it as one self-contained file').conflicts('json'))
    .action(async (options: Options) => (await import('./report.ts')).runReport(options))

  withPeriod(
    command(
      program,
      'replay <file>',
      'Run a proposed configuration over history; exit 1 if it would let through what people stopped',
    ),
    '90d',
  ).action(async (file: string, options: Options) => (await import('./replay.ts')).runReplay(file, options))

  command(program, 'drill', 'Put a known-bad request in front of its reviewers now')
    .option('--tool <name>', 'a drill of this tool')
    .option('--template <name>', 'this one of drills.templates')
    .action(async ({ tool, template, ...options }: ConfigOption & DrillRequest) => {
      const { orderDrill } = await import('../../oversight/drills/schedule.ts')
      await print(
        (await withRecords(options, (records) => orderDrill(records, { tool, template }))).action_id,
      )
    })
}
