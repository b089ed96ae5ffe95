import { isJsonObject, type JsonObject } from '../../contract/json.ts'
import type { Tool } from '../../tools/types.ts'
import type { Setup } from '../gateway.ts'
import { grantOf } from './reads.ts'

/** A `caller` tool runs in the agent's host, so there is nothing for an MCP client to call. */
export function isServed({ policy }: Setup, tool: string): boolean {
  return policy.tool(tool)?.kind !== 'caller'
}

function describe({ name, description, inputSchema, mcp }: Tool, ownNames: boolean): JsonObject {
  return {
    ...mcp?.offer.descriptor,
    name: mcp && ownNames ? mcp.offer.name : name,
    ...(description && { description }),
    inputSchema: { ...inputSchema, type: 'object' },
  }
}

/** The tools that an agent is granted: all of them, or one server's under their own names. */
export function catalogOf(setup: Setup, agent: string, server: string | undefined): JsonObject[] {
  const { toolbox, policy } = setup
  return toolbox
    .list()
    .filter(({ mcp }) => server === undefined || mcp?.server.name === server)
    .filter(({ name }) => policy.tool(name) && policy.isGranted(agent, name) && isServed(setup, name))
    .map((tool) => describe(tool, server !== undefined))
}

/** What the endpoint offers this agent, as MCP capabilities. */
export function capabilitiesOf(setup: Setup, agent: string, server: string | undefined): JsonObject {
  const capabilities: JsonObject = { tools: { listChanged: true } }
  const grant = server === undefined ? undefined : grantOf(setup, agent, server)
  if (server === undefined || !grant) return capabilities
  if (grant.resources.length > 0) capabilities.resources = {}
  if (grant.prompts.length > 0) capabilities.prompts = {}
  if (setup.toolbox.servers.get(server)?.capabilities.completions) capabilities.completions = {}
  return capabilities
}

export function outputSchemaOf({ toolbox }: Setup, tool: string): JsonObject | undefined {
  const schema = toolbox.get(tool)?.mcp?.offer.descriptor.outputSchema
  return isJsonObject(schema) ? schema : undefined
}
