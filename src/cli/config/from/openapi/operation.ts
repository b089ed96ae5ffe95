import type { Json, JsonObject } from '../../../../contract/json.ts'
import { type Candidate, type Draft, listOf, objectOf, Unmappable } from '../draft.ts'
import { propose } from '../propose.ts'
import { follow } from './references.ts'
import { isForm, Request } from './request.ts'
import { credentialsOf } from './security.ts'

const LONGEST_DESCRIPTION = 1000

export interface Operation {
  name: string
  method: string
  path: string
  /** Without a last slash. */
  base: string
  /** The path's own, and then the operation's. */
  parameters: Json[]
  source: JsonObject
}

export function toolOf(draft: Draft, document: JsonObject, operation: Operation): Candidate {
  const { name, method, path, base, source } = operation
  const { headers, auth } = credentialsOf(document, source.security ?? document.security, draft.vault)
  const request = new Request(document, headers)
  const body = follow(document, source.requestBody)
  const reads = method === 'GET' || method === 'HEAD'
  const notes: string[] = []

  for (const parameter of parametersOf(document, operation)) {
    try {
      request.addParameter(parameter, draft.vault, !reads && isForm(body))
    } catch (error) {
      if (!(error instanceof Unmappable) || parameter.required === true || parameter.in === 'path')
        throw error
      notes.push(`${name} goes without one option: ${error.message}`)
    }
  }
  if (reads && body.required === true) throw new Unmappable(`it needs a body, and a ${method} has none.`)
  if (!reads && Object.keys(objectOf(body.content)).length > 0) request.addBody(body, method)

  const route = path.replace(/\{([^{}]*)\}/g, (_, key: string) => request.segments.get(key) as string)
  const definition = {
    ...wordsFor(operation, route, request),
    http: { method, url: base + route, ...(auth && { auth }), ...request.templates() },
    input: request.input(),
  }
  draft.vet('tools', name, { ...definition, approval: 'deny', reason: 'A trial.' })
  for (const note of notes) draft.notes.add(note)

  const signs = `${method === 'DELETE' ? 'delete' : ''} ${source.operationId ?? ''} ${path.replace(/\{[^{}]*\}/g, '')}`
  const proposal = propose({
    name: signs,
    arguments: [...request.properties.keys()],
    hints: { readOnlyHint: reads },
  })
  return { name, definition, proposal }
}

/** The later of two with one name and place counts. A path's `{name}` that nothing declares is text. */
function parametersOf(document: JsonObject, { path, parameters }: Operation): JsonObject[] {
  const inPath = Array.from(path.matchAll(/\{([^{}]*)\}/g), ([, name]) => name as string)
  const implied: JsonObject[] = inPath.map((name) => ({ name, in: 'path', schema: { type: 'string' } }))
  const declared = listOf(parameters)
    .map((each) => follow(document, each))
    .filter((each) => each.in !== 'path' || inPath.includes(String(each.name)))
  return [...new Map([...implied, ...declared].map((each) => [`${each.in} ${each.name}`, each])).values()]
}

/** `description` is for the model, and `summary` heads the approver's card. */
function wordsFor({ method, path, source }: Operation, route: string, { segments }: Request): JsonObject {
  const [title, details] = [source.summary, source.description].map((text) =>
    typeof text === 'string' ? text.trim() : '',
  )
  const description = [title, details].filter(Boolean).join('\n\n') || `${method} ${path}`
  const heading = (title ?? '').replace(/[{}]/g, '').replace(/\s+/g, ' ').replace(/\.$/, '')
  const subjects = Array.from(
    segments.values(),
    (placeholder) => `${placeholder.slice(1, -1)} ${placeholder}`,
  )
  return {
    description: description.slice(0, LONGEST_DESCRIPTION).toWellFormed(),
    summary: heading ? [heading, subjects.join(', ')].filter(Boolean).join(': ') : `${method} ${route}`,
  }
}
