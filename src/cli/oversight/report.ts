import { writeFile } from 'node:fs/promises'
import { revealed } from '../../contract/inbox/reveal.ts'
import { SIMULATED } from '../../contract/oversight-words.ts'
import { readReport } from '../../oversight/report.ts'
import { reportHtml } from '../../oversight/review/html.ts'
import { readMonth } from '../../oversight/review/monthly.ts'
import { type Block, outlineOf, titleOf } from '../../oversight/review/outline.ts'
import { print } from '../common.ts'
import { inertJson, line, styled, table } from '../inbox/text.ts'
import type { Options } from './commands.ts'
import { withHistory } from './history.ts'

function textOf(block: Block): string {
  if ('heading' in block) return `\n${styled('bold', block.heading)}`
  if ('text' in block) return line(block.text)
  if ('columns' in block) return table(block.columns, block.rows)
  // Revealed as a whole: line by line, its indentation would be shown as padding.
  const code = block.code ? revealed(block.code).split('\n') : []
  const lines = [...block.lines.map((each) => `  ${line(each)}`), ...code.map((each) => `    ${each}`)]
  return [`* ${line(block.title)}`, ...lines].join('\n')
}

export async function runReport(options: Options): Promise<void> {
  const { since, until, month, html, json } = options
  const report = await withHistory(options, (records) =>
    month === undefined
      ? readReport(records, { since, until })
      : readMonth(records, month === true ? 'last' : month),
  )
  if (json) return print(inertJson(JSON.stringify(report)))
  if (html !== undefined) {
    await writeFile(html, reportHtml(report), { mode: 0o600 })
    return print(`Wrote ${html}. It holds each reviewer's own figures, so mind who gets it.`)
  }
  const label = report.simulated ? [styled('yellow', SIMULATED)] : []
  await print([styled('bold', titleOf(report)), ...label, '', ...outlineOf(report).map(textOf)].join('\n'))
}
