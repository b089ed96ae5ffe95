import { styleText } from 'node:util'
import { revealed } from '../../contract/inbox/reveal.ts'

/** Text that cannot leave its line or touch the terminal. */
export function line(text: string): string {
  return revealed(text).replace(/\r?\n/g, '⟦line break⟧').replaceAll('\t', '⟦tab⟧')
}

/** Text of many lines behind a bar, so that none can pass for a part of the card. */
export function block(text: string, indent = '  '): string {
  return revealed(text)
    .split(/\r?\n/)
    .map((each) => `${indent}│ ${each}`)
    .join('\n')
}

export function styled(style: 'bold' | 'yellow', text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text
}

/** JSON that means the same, with nothing in it that a terminal acts on or hides. */
export function inertJson(json: string): string {
  return json.replace(/[\u007F-\u009F\u2028\u2029\p{Cf}\p{Default_Ignorable_Code_Point}]/gu, (character) =>
    character
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  )
}

export function table(heading: string[], rows: string[][]): string {
  const cells = [heading, ...rows.map((row) => row.map(line))]
  const widths = heading.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)))
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n')
}

export function span(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000))
  if (seconds < 120) return `${seconds}s`
  if (seconds < 7200) return `${Math.floor(seconds / 60)}m`
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`
}
