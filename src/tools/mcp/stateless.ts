import { isJsonObject, type Json } from '../../contract/json.ts'
import { IMPLEMENTATION, REVISION_KEY, STATELESS_REVISION, toHeaderValue } from '../../contract/mcp.ts'

/** What each request carries in `_meta` on the stateless revision. */
export const ENVELOPE = {
  [REVISION_KEY]: STATELESS_REVISION,
  'io.modelcontextprotocol/clientCapabilities': {},
  'io.modelcontextprotocol/clientInfo': IMPLEMENTATION,
}

/** The headers that a tool's schema asks for with `x-mcp-header`. */
export function parameterHeaders(schema: Json | undefined, value: Json | undefined): Record<string, string> {
  if (!isJsonObject(schema) || value === undefined || value === null) return {}
  const name = schema['x-mcp-header']
  if (typeof name === 'string' && typeof value !== 'object') {
    return { [`mcp-param-${name.toLowerCase()}`]: toHeaderValue(String(value)) }
  }
  if (!isJsonObject(schema.properties) || !isJsonObject(value)) return {}
  const nested = Object.entries(schema.properties).map(([key, member]) =>
    parameterHeaders(member, value[key]),
  )
  return Object.assign({}, ...nested)
}
