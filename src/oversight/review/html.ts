import { revealed } from '../../contract/inbox/reveal.ts'
import type { MonthlyReview, Report } from '../../contract/oversight.ts'
import { SIMULATED } from '../../contract/oversight-words.ts'
import { DAY } from '../period.ts'
import { type Block, outlineOf, titleOf } from './outline.ts'

const SERIES = { approved: '#6a68e6', edited: '#d98a00', rejected: '#d0404c', expired: '#8a8c97' } as const

const STYLE = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { margin: auto; max-width: 60rem; padding: 1.5rem 1rem 3rem; overflow-wrap: break-word }
h2 { font-size: 1.15rem; margin: 2rem 0 .5rem }
h3 { font-size: 1rem; margin: 0 }
section, pre { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; width: 100% }
th, td { border-bottom: 1px solid #8884; padding: .4rem .6rem; text-align: right; white-space: nowrap }
tr > :first-child { padding-left: 0; text-align: left }
article, .simulated { border: 1px solid #8886; border-radius: 8px; margin: .6rem 0; padding: .7rem 1rem }
article p { margin: .3rem 0 0 }
.simulated { background: #d98a0026; font-weight: 600 }
pre { background: #8882; border-radius: 6px; padding: .7rem; white-space: pre-wrap }
figure { margin: 1.5rem 0 }
figure svg { border-bottom: 1px solid #888; height: 10rem; width: 100% }`

/** Agents choose tool names, so every text is escaped and its hidden characters are shown. */
function inert(text: string): string {
  return revealed(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
}

function htmlOf(block: Block, index: number): string {
  if ('heading' in block) return `<h2>${inert(block.heading)}</h2>`
  if ('text' in block) return `<p>${inert(block.text)}</p>`
  if ('title' in block) {
    const lines = block.lines.map((line) => `<p>${inert(line)}</p>`).join('')
    return `<article><h3>${inert(block.title)}</h3>${lines}${block.code ? `<pre>${inert(block.code)}</pre>` : ''}</article>`
  }
  const head = block.columns.map((cell) => (cell ? `<th>${inert(cell)}</th>` : '<td></td>')).join('')
  const rows = block.rows.map((row) => `<tr>${row.map((cell) => `<td>${inert(cell)}</td>`).join('')}</tr>`)
  return `<section tabindex="0" aria-label="Table ${index}"><table><tr>${head}</tr>${rows.join('')}</table></section>`
}

function chartOf({ since, until, days }: Report): string {
  const start = Math.floor(Date.parse(since) / DAY)
  const width = Math.ceil(Date.parse(until) / DAY) - start
  const busiest = days.reduce((most, { asked }) => Math.max(most, asked), 0)
  if (busiest === 0) return ''
  const bars = days.flatMap((day) => {
    let top = busiest
    return Object.entries(SERIES).map(([name, colour]) => {
      const height = day[name as keyof typeof SERIES]
      top -= height
      const x = Date.parse(day.date) / DAY - start
      return `<rect x="${x + 0.1}" y="${top}" width=".8" height="${height}" fill="${colour}"><title>${day.date}: ${height} ${name}</title></rect>`
    })
  })
  const legend = Object.entries(SERIES).map(
    ([name, colour]) => `<span style="color:${colour}" aria-hidden="true">■</span> ${name}`,
  )
  return `<figure><svg viewBox="0 0 ${width} ${busiest}" preserveAspectRatio="none" role="img" aria-label="Requests a day">${bars.join('')}</svg><figcaption>Requests a day, up to ${busiest}: ${legend.join(' ')}</figcaption></figure>`
}

/** One file that loads nothing and runs nothing. */
export function reportHtml(report: Report | MonthlyReview): string {
  const title = `${titleOf(report)}${report.simulated ? ' (simulated)' : ''}`
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${STYLE}</style>
<main>
<h1>${title}</h1>
${report.simulated ? `<p class="simulated">${SIMULATED}</p>` : ''}
${chartOf(report)}
${outlineOf(report).map(htmlOf).join('\n')}
</main>
</html>
`
}
