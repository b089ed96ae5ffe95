import { z } from 'zod'
import { actionQuerySchema, identifier } from '../../contract/actions.ts'
import type { JsonObject } from '../../contract/json.ts'
import { HISTORY_TOOL, WAIT_TOOL } from '../../contract/mcp.ts'
import { listActions } from '../../gateway/read.ts'
import { viewOf } from '../../gateway/view.ts'
import { validate } from '../input.ts'
import type { Answer, Asked } from './visit.ts'

/** How many actions one search reads. */
const SEARCHED = 500
/** A model's context is small, and arguments can hold whole files. */
const LONGEST_ARGUMENTS = 2000

export const waitSchema = z.strictObject({ action_id: identifier })

const historySchema = z.strictObject({
  contains: z.string().optional().describe('Text to find in the arguments, such as an order number.'),
  tool: identifier.optional(),
  status: actionQuerySchema.shape.status,
  since: z.string().optional().describe('A date, or an RFC 3339 time.'),
  run_id: identifier.optional(),
  limit: z.int().min(1).max(100).default(10),
  cursor: identifier.optional().describe('The next_cursor of the answer before.'),
})

function describe(name: string, input: z.ZodType, description: string): JsonObject {
  const inputSchema = z.toJSONSchema(input, {
    io: 'input',
    // Some model APIs refuse a pattern with Unicode classes.
    override: ({ jsonSchema }) => void delete jsonSchema.pattern,
  }) as JsonObject
  return { name, description, inputSchema, annotations: { readOnlyHint: true, openWorldHint: false } }
}

export const OWN_TOOLS = [
  describe(
    WAIT_TOOL,
    waitSchema,
    'Waits for a call that needs a person to approve it, and returns its real result. If it is still waiting, call this again. It also returns the result of any earlier action. It never makes a call a second time.',
  ),
  describe(
    HISTORY_TOOL,
    historySchema,
    `Finds your earlier calls and their receipts, newest first. Use it to check whether something was already done. ${WAIT_TOOL} gives an action's result.`,
  ),
]

export async function history({ gateway, caller, server }: Asked, args: JsonObject): Promise<Answer> {
  const { contains, limit, ...filter } = validate(historySchema, args, 'The input')
  if (server && filter.tool && !filter.tool.startsWith(`${server}__`))
    filter.tool = `${server}__${filter.tool}`
  const query = validate(actionQuerySchema, { ...filter, limit: contains ? SEARCHED : limit }, 'The input')
  const page = await listActions(gateway, caller, query)
  const needle = JSON.stringify(contains ?? '')
    .slice(1, -1)
    .toLowerCase()
  const found = page.actions.filter((action) =>
    JSON.stringify(action.arguments).toLowerCase().includes(needle),
  )
  const actions = found.slice(0, limit).map((action) => {
    const { action_id, tool, status, summary, created_at, run_id, receipt } = viewOf(gateway, action)
    const text = JSON.stringify(action.arguments)
    const shown =
      text.length > LONGEST_ARGUMENTS
        ? `${text.slice(0, LONGEST_ARGUMENTS).toWellFormed()}… (cut)`
        : action.arguments
    return {
      action_id,
      tool,
      status,
      summary,
      arguments: shown,
      created_at,
      run_id,
      receipt: receipt && { ...receipt, result: undefined },
    }
  })
  const structuredContent = {
    actions,
    next_cursor: found.length > limit ? actions.at(-1)?.action_id : page.next_cursor,
  }
  return {
    result: JSON.stringify({
      content: [{ type: 'text', text: JSON.stringify(structuredContent) }],
      structuredContent,
    }),
  }
}
