import { z } from 'zod'
import manifest from '../../package.json' with { type: 'json' }
import { actionSchema } from '../contract/actions.ts'
import { problemSchema } from '../contract/errors.ts'
import type { Route } from './route.ts'

type Schema = z.core.JSONSchema.JSONSchema

function schemaOf(schema: z.ZodType): Schema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' })
  return rest
}

function contentOf(schema: z.ZodType | string): object {
  if (typeof schema === 'string') return { [schema]: {} }
  return {
    'application/json': {
      schema: schema === actionSchema ? { $ref: '#/components/schemas/Action' } : schemaOf(schema),
    },
  }
}

function operationOf(route: Route): object {
  const text = { type: 'string' }
  const query = route.query ? schemaOf(route.query) : {}
  const success = { description: 'Success', content: route.response && contentOf(route.response) }
  return {
    operationId: `${route.method.toLowerCase()}${route.path.replace(/^\/v1/, '').replace(/\W+/g, '_')}`,
    summary: route.summary,
    description:
      route.access === 'agent' || route.access === 'person' ? `For ${route.access}s only.` : undefined,
    security: route.access === 'anyone' ? [] : [{ token: [] }],
    parameters: [
      ...[...route.path.matchAll(/:(\w+)/g)].map(([, name]) => ({
        name,
        in: 'path',
        required: true,
        schema: text,
      })),
      ...Object.entries(query.properties ?? {}).map(([name, schema]) => ({
        name,
        in: 'query',
        required: query.required?.includes(name),
        schema,
      })),
      ...Object.entries(route.headers ?? {}).map(([name, description]) => ({
        name,
        in: 'header',
        description,
        schema: text,
      })),
    ],
    requestBody: route.body && { content: contentOf(route.body) },
    responses: {
      200: success,
      ...(route.accepted && { 202: { ...success, description: route.accepted } }),
      default: {
        description: 'A problem',
        content: { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } },
      },
    },
  }
}

export function openApiDocument(routes: readonly Route[], url: string): object {
  const paths: Record<string, object> = {}
  for (const route of routes) {
    const path = route.path.replace(/:(\w+)/g, '{$1}')
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operationOf(route) }
  }
  return {
    openapi: '3.1.0',
    info: { title: manifest.name, version: manifest.version, description: manifest.description },
    servers: [{ url }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      schemas: { Action: schemaOf(actionSchema), Problem: schemaOf(problemSchema) },
    },
  }
}
