import { compileInputCheck, type InputCheck } from '../../config/input.ts'
import type { Config } from '../../config/schema.ts'
import { isJsonObject, type JsonObject } from '../../contract/json.ts'
import { RPC_ERROR, STATELESS_REVISION } from '../../contract/mcp.ts'
import type { Outcome } from '../../core/action.ts'
import { hashOf } from '../../core/hash.ts'
import type { ToolContext } from '../context.ts'
import type { Dispatch, McpServer, Offer, Relayed, Tool } from '../types.ts'
import type { UnderWay } from '../under-way.ts'
import { needsInput, outcomeOf, withoutHopMembers } from './outcome.ts'
import { parameterHeaders } from './stateless.ts'
import type { Upstream } from './upstream.ts'

/** How long a call that has not left yet waits for a server that is starting again. */
const PATIENCE = 5000
const READ_TIMEOUT = 30_000

function inputCheckOf(schema: JsonObject): InputCheck {
  try {
    return compileInputCheck(schema)
  } catch {
    // A schema that only its server can read is that server's to enforce.
    return () => undefined
  }
}

/** One server as one configuration sees it. The connection itself may outlive the configuration. */
export class ServerTools implements McpServer {
  readonly name: string
  readonly upstream: Upstream
  readonly #config: Config
  readonly #context: ToolContext
  readonly #underWay: UnderWay
  readonly #tools = new WeakMap<Offer, Tool>()

  constructor(name: string, upstream: Upstream, config: Config, context: ToolContext, underWay: UnderWay) {
    this.name = name
    this.upstream = upstream
    this.#config = config
    this.#context = context
    this.#underWay = underWay
  }

  get offers(): McpServer['offers'] {
    return this.upstream.offers
  }

  get capabilities(): JsonObject {
    return this.upstream.capabilities
  }

  get trouble(): string | undefined {
    return this.upstream.trouble
  }

  toolOf(offer: Offer): Tool {
    let tool = this.#tools.get(offer)
    if (!tool) {
      tool = this.#underWay.watch(this.#build(offer))
      this.#tools.set(offer, tool)
    }
    return tool
  }

  watchProgress(actionId: string, listener: (progress: JsonObject) => void): () => void {
    this.upstream.progress.on(actionId, listener)
    return () => this.upstream.progress.off(actionId, listener)
  }

  async relay(method: string, params: JsonObject): Promise<Relayed> {
    const { scrub, resultBytes } = this.#context
    const failure = (cause: string): Relayed => ({
      error: JSON.stringify({
        code: RPC_ERROR.internal,
        message: scrub(`The server ${this.name} failed: ${cause}.`),
      }),
    })
    await this.upstream.settled(PATIENCE)
    const reply = await this.upstream.ready?.request(method, params, { timeout: READ_TIMEOUT })
    if (!reply) return failure(this.#whyNotReady())
    if ('cause' in reply) return failure(reply.cause)
    if (Buffer.byteLength(reply.json) > resultBytes) return failure(`its answer is over ${resultBytes} bytes`)
    if (reply.kind === 'error') return { error: scrub(reply.json) }
    if (needsInput(reply.value)) return failure('it asked for more input, which yesonce does not pass on')
    return { result: scrub(withoutHopMembers(reply.json, reply.value)) }
  }

  #whyNotReady(): string {
    return this.trouble ?? 'it has changed its tools and not yet listed them'
  }

  #build(offer: Offer): Tool {
    const name = `${this.name}__${offer.name}`
    const { description, inputSchema: offered } = offer.descriptor
    const ownSchema = isJsonObject(offered) ? offered : { type: 'object' }
    const entry = this.#config.tools[name]
    const { grants: _, ...server } = this.#config.servers[this.name] ?? {}
    let check: InputCheck | undefined
    return {
      name,
      definition: hashOf({ server, tool: offer.pin, input: entry?.input }),
      description: entry?.description ?? (typeof description === 'string' ? description : ''),
      inputSchema: entry?.input ?? ownSchema,
      isIdempotent: () => false,
      vet(args) {
        check ??= inputCheckOf(ownSchema)
        const detail = check(args)
        return detail === undefined ? undefined : { kind: 'invalid', detail }
      },
      preview: (args) => ({ kind: 'mcp', server: this.name, tool: offer.name, arguments: args }),
      send: (dispatch) => this.#call(offer, dispatch),
      mcp: { server: this, offer },
    }
  }

  async #call(offer: Offer, { actionId, arguments: args, timeout }: Dispatch): Promise<Outcome> {
    const { upstream } = this
    let left = timeout
    if (!upstream.ready) {
      const start = Date.now()
      await upstream.settled(Math.min(PATIENCE, Math.floor(timeout / 2)))
      left -= Date.now() - start
    }
    const rpc = upstream.ready
    if (!rpc || upstream.offers?.get(offer.name)?.pin !== offer.pin) {
      const cause = rpc ? 'it has changed this tool since the call was allowed' : this.#whyNotReady()
      return outcomeOf({ kind: 'unsent', cause }, this.name, this.#context)
    }
    const reply = await rpc.request(
      'tools/call',
      { name: offer.name, arguments: args },
      {
        timeout: left,
        headers:
          rpc.revision === STATELESS_REVISION
            ? parameterHeaders(offer.descriptor.inputSchema, args)
            : undefined,
        onProgress: ({ progress = 0, total = null, message = null }) => {
          const text = typeof message === 'string' ? this.#context.scrub(message) : null
          upstream.progress.emit(actionId, { progress, total, message: text })
        },
      },
    )
    return outcomeOf(reply, this.name, this.#context)
  }
}
