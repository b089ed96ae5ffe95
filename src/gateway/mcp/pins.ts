import type { Reason } from '../../contract/verdict.ts'
import type { Settings } from '../../store/settings.ts'
import type { Tool } from '../../tools/types.ts'

/** A server's tool that is new or changed waits for a person until its definition is accepted. */
export function unpinnedFloor(settings: Settings, tool: Tool): Reason | undefined {
  if (settings.values.get(`pin:${tool.name}`) === tool.definition) return undefined
  return {
    kind: 'unpinned',
    name: tool.name,
    approval: 'before_call',
    text: 'The tool is new or has changed.',
  }
}
