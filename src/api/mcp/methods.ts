import { randomUUID } from 'node:crypto'
import { isSpecType, SERVER_INFO_META_KEY, SUBSCRIPTION_ID_META_KEY } from '@modelcontextprotocol/server'
import { z } from 'zod'
import { isJsonObject, type JsonObject } from '../../contract/json.ts'
import {
  HANDSHAKE_REVISIONS,
  HISTORY_TOOL,
  IMPLEMENTATION,
  RPC_ERROR,
  STATELESS_REVISION,
  WAIT_TOOL,
} from '../../contract/mcp.ts'
import { capabilitiesOf, catalogOf } from '../../gateway/mcp/catalog.ts'
import { type LISTS, listGranted, type Read, type Reader, readGranted } from '../../gateway/mcp/reads.ts'
import { validate } from '../input.ts'
import { callTool } from './call.ts'
import { OWN_TOOLS } from './own-tools.ts'
import { RpcError } from './rpc-error.ts'
import { type Answer, type Asked, extrasOf } from './visit.ts'

interface Method {
  /** Undefined if every revision has it. */
  stateless?: boolean
  /** The stateless revision wants to be told for how long its result may be kept. */
  cacheable?: true
  answer(asked: Asked): Promise<Answer | undefined> | Answer
}

const instructions = `Some of these tools wait for a person's approval. When a result says that a call is still waiting, call ${WAIT_TOOL} with its action_id until you have the outcome. A rejection or a denial is final. ${HISTORY_TOOL} shows what was already done.`

const stringsSchema = z.record(z.string(), z.string())
const listSchema = z.object({ cursor: z.string().optional() })
const resourceSchema = z.object({ uri: z.string() })
const promptSchema = z.object({ name: z.string(), arguments: stringsSchema.optional() })
const completionSchema = z.object({
  ref: z.union([
    z.object({ type: z.literal('ref/prompt'), name: z.string() }),
    z.object({ type: z.literal('ref/resource'), uri: z.string() }),
  ]),
  argument: z.object({ name: z.string(), value: z.string() }),
  context: z.object({ arguments: stringsSchema.optional() }).optional(),
})

const result = (value: object): Answer => ({ result: JSON.stringify(value) })

function paramsOf<Params>({ message }: Asked, schema: z.ZodType<Params>): Params & JsonObject {
  return validate(schema, message.params, 'The request') as Params & JsonObject
}

function readerOf(asked: Asked): Reader {
  const { caller, server } = asked
  if (server !== undefined) return { caller, server, ...extrasOf(asked) }
  throw new RpcError(RPC_ERROR.methodNotFound, "A server's resources and prompts are at /mcp/SERVER.")
}

function initialize({ gateway, caller, server, message, responder }: Asked): Answer {
  // Nothing is stored under it. It only tells one client's request ids from another's when it cancels.
  responder.raw.setHeader('mcp-session-id', randomUUID())
  return result({
    protocolVersion:
      HANDSHAKE_REVISIONS.find((known) => known === message.params.protocolVersion) ?? HANDSHAKE_REVISIONS[0],
    capabilities: capabilitiesOf(gateway, caller.name, server),
    serverInfo: IMPLEMENTATION,
    instructions,
  })
}

function discover({ gateway, caller, server }: Asked): Answer {
  return result({
    supportedVersions: [STATELESS_REVISION],
    capabilities: capabilitiesOf(gateway, caller.name, server),
    instructions,
    _meta: { [SERVER_INFO_META_KEY]: IMPLEMENTATION },
  })
}

/** Clients refuse a whole list for one malformed tool, which would let one server hide every other's. */
function listTools({ gateway, caller, server, message }: Asked): Answer {
  const tools = catalogOf(gateway, caller.name, server).filter((tool) => {
    const { name, outputSchema } = tool
    const fitsRevision = message.isStateless || !isJsonObject(outputSchema) || outputSchema.type === 'object'
    return name !== WAIT_TOOL && name !== HISTORY_TOOL && fitsRevision && isSpecType.Tool(tool)
  })
  return result({ tools: [...tools, ...OWN_TOOLS] })
}

async function subscribe(asked: Asked): Promise<Answer> {
  const { announcer, responder } = asked
  const { notifications } = paramsOf(
    asked,
    z.object({ notifications: z.object({ toolsListChanged: z.boolean().optional() }) }),
  )
  const _meta = { [SUBSCRIPTION_ID_META_KEY]: responder.id }
  const acknowledge = (honoured: JsonObject): void =>
    responder.notify('notifications/subscriptions/acknowledged', { notifications: honoured, _meta })
  if (notifications.toolsListChanged)
    await announcer.listen(asked, { _meta }, () => acknowledge({ toolsListChanged: true }))
  else acknowledge({})
  return result({ _meta })
}

function list(method: keyof typeof LISTS): [string, Method] {
  const answer = (asked: Asked): Promise<Answer> =>
    listGranted(asked.gateway, readerOf(asked), method, paramsOf(asked, listSchema).cursor)
  return [method, { cacheable: true, answer }]
}

function read(asked: Asked, what: Omit<Read, 'method'>): Promise<Answer> {
  const method = asked.message.method as Read['method']
  return readGranted(asked.gateway, readerOf(asked), { method, ...what })
}

function readResource(asked: Asked): Promise<Answer> {
  const params = paramsOf(asked, resourceSchema)
  return read(asked, { kind: 'resources', subject: params.uri, params })
}

function getPrompt(asked: Asked): Promise<Answer> {
  const params = paramsOf(asked, promptSchema)
  return read(asked, { kind: 'prompts', subject: params.name, params })
}

function complete(asked: Asked): Promise<Answer> {
  const params = paramsOf(asked, completionSchema)
  const { ref } = params
  const [kind, subject] =
    ref.type === 'ref/prompt' ? (['prompts', ref.name] as const) : (['resources', ref.uri] as const)
  return read(asked, { kind, subject, params })
}

/** All that an endpoint answers. Nothing else is passed on to a server. */
const METHODS = new Map<string | undefined, Method>([
  ['initialize', { stateless: false, answer: initialize }],
  ['ping', { stateless: false, answer: () => result({}) }],
  ['server/discover', { stateless: true, cacheable: true, answer: discover }],
  ['subscriptions/listen', { stateless: true, answer: subscribe }],
  ['tools/list', { cacheable: true, answer: listTools }],
  ['tools/call', { answer: callTool }],
  list('resources/list'),
  list('resources/templates/list'),
  list('prompts/list'),
  ['resources/read', { cacheable: true, answer: readResource }],
  ['prompts/get', { answer: getPrompt }],
  ['completion/complete', { answer: complete }],
])

export async function answerRequest(asked: Asked): Promise<Answer | undefined> {
  const { method: name, isStateless } = asked.message
  const method = METHODS.get(name)
  if (!method || (method.stateless ?? isStateless) !== isStateless) {
    throw new RpcError(RPC_ERROR.methodNotFound, 'Method not found', isStateless ? 404 : 200)
  }
  const answer = await method.answer(asked)
  if (!isStateless || !answer || 'error' in answer) return answer
  const hop = `"resultType":"complete"${method.cacheable ? ',"ttlMs":0,"cacheScope":"private"' : ''}`
  const members = answer.result.slice(1).trimStart()
  return { result: `{${hop}${members === '}' ? '' : ','}${members}` }
}
