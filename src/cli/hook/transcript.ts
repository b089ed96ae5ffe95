import { createReadStream, existsSync } from 'node:fs'
import { buffer } from 'node:stream/consumers'
import type { Notes } from '../../../client/src/claude/hooks.ts'
import { type ClaudeUsage, inputTokensOf } from '../../../client/src/claude/usage.ts'
import type { Run } from '../../../client/src/run.ts'
import type { Step } from '../../../client/src/types.ts'
import { parseObject } from '../../core/json-text.ts'

/** The fields of a hook's input that name a transcript. */
export interface Transcripts {
  transcript_path?: string
  agent_id?: string
  agent_transcript_path?: string
}

interface Line {
  type?: string
  timestamp?: string
  message?: { id?: string; model?: string; usage?: ClaudeUsage }
}

const NEWLINE = 10
const AT_ONCE = 16

/** The model calls in whole lines. Each block of a reply has a line of its own, and the last has the full count. */
function stepsIn(lines: Buffer, since: number): Step[] {
  const steps = new Map<string, Step>()
  for (let start = 0, end = 0; start < lines.length; start = end + 1) {
    end = lines.indexOf(NEWLINE, start)
    const text = lines.subarray(start, end)
    if (!text.includes('"usage"')) continue
    const { type, timestamp = '', message }: Line = parseObject(text.toString()) ?? {}
    const { id, model, usage } = message ?? {}
    // Claude Code writes its own errors as replies of a model named <synthetic>.
    if (type !== 'assistant' || !id || !usage || model?.startsWith('<') || Date.parse(timestamp) < since)
      continue
    steps.set(id, {
      step_id: id,
      model,
      input_tokens: inputTokensOf(usage),
      output_tokens: usage.output_tokens,
    })
  }
  return [...steps.values()]
}

/** Reports the model calls that a transcript has gained. Those from before `since` belong to an earlier run. */
export async function reportUsage(run: Run, event: Transcripts, notes: Notes, since: number): Promise<void> {
  const path = event.agent_transcript_path ?? event.transcript_path
  if (!path || !existsSync(path)) return
  const note = `read-${event.agent_transcript_path ? event.agent_id : 'main'}`
  const start = Number(notes.get(note) ?? 0)
  const gained = await buffer(createReadStream(path, { start }))
  const lines = gained.subarray(0, gained.lastIndexOf(NEWLINE) + 1)
  const steps = stepsIn(lines, since)
  while (steps.length > 0) await Promise.all(steps.splice(0, AT_ONCE).map((step) => run.step(step)))
  notes.set(note, String(start + lines.length))
}
