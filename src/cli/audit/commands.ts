import { type Command, Option } from 'commander'
import { command } from '../common.ts'

const MOMENT = 'a date, which means that whole UTC day, or an RFC 3339 time'
const log = (): Promise<typeof import('./log.ts')> => import('./log.ts')

export function addCommands(program: Command): void {
  const audit = program.command('audit').description('Export, sign, sample and verify the audit log')

  command(audit, 'export', 'Print the log as JSON Lines, or its requests as CSV')
    .addOption(new Option('--format <format>').choices(['jsonl', 'csv']).default('jsonl'))
    .option('--checkpoint <file>', 'also write the checkpoint that covers exactly this export')
    .option('--since <when>', `for CSV: ${MOMENT}`)
    .option('--until <when>', 'for CSV: likewise')
    .action(async (options) => (await log()).printExport(options))

  command(audit, 'checkpoint', "Print the log's signed head").action(async (options) =>
    (await log()).printCheckpoint(options),
  )

  command(audit, 'key', 'Print the public key').action(async (options) => (await log()).printKey(options))

  command(
    audit,
    'verify <file>',
    'Check an export, an archive folder or records, offline; - reads standard input',
  )
    .requiredOption('--key <file>', 'the public key')
    .option('--checkpoint <file>', 'the signed head; records carry their own')
    .option('--older <file...>', 'earlier checkpoints, to prove that the log only grew')
    .action(async (file, options) => (await import('./verify.ts')).verify(file, options))

  command(audit, 'sample', 'Draw whole records, with proofs, as JSON Lines')
    .option('--since <when>', MOMENT)
    .option('--until <when>', 'likewise')
    .option('-n, --count <number>', 'how many', '25')
    .option('--seed <text>', "the auditor's choice: the same seed draws the same records (default: random)")
    .action(async (options) => (await log()).printSample(options))

  command(audit, 'archive', 'Ship what the archive lacks, now').action(async (options) =>
    (await log()).archiveNow(options),
  )

  command(audit, 'restart', 'Sign again under a new origin, after a restore or with a new key')
    .requiredOption('--reason <text>', 'kept in the log for ever')
    .action(async (options) => (await log()).restart(options))

  command(program, 'erase [action-id...]', "Remove actions' content for good; the log still verifies")
    .option('--value <text>', 'every action with an argument of this value')
    .addOption(new Option('--argument <path>', 'look only at this argument').conflicts('anywhere'))
    .option('--anywhere', 'look in evidence, messages, results and runs too')
    .option('--yes', 'erase what --value finds, instead of listing it')
    .option('--reason <text>', 'such as a ticket number; kept in the log for ever')
    .action(async (ids, options) => (await import('./erase.ts')).eraseContent(ids, options))
}
