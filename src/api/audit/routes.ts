import { Readable } from 'node:stream'
import {
  checkpointSchema,
  entryPageSchema,
  entryQuerySchema,
  exportQuerySchema,
  recordSchema,
} from '../../contract/audit.ts'
import { YesonceError } from '../../contract/errors.ts'
import { type Caller, seesEverything } from '../../core/people.ts'
import { viewCheckpoint } from '../../gateway/audit/checkpoint.ts'
import { exportAs } from '../../gateway/audit/export.ts'
import { readRecord } from '../../gateway/audit/records.ts'
import { searchEntries } from '../../gateway/audit/search.ts'
import type { Api } from '../route.ts'

const MEDIA_TYPES = { jsonl: 'application/jsonl', csv: 'text/csv' }

function requireAuditor(caller: Caller): void {
  if (!seesEverything(caller)) {
    throw new YesonceError('forbidden', 'The audit log is for people with the role admin or auditor.')
  }
}

export async function addRoutes(api: Api): Promise<void> {
  const { gateway } = api

  api.route({
    method: 'GET',
    path: '/v1/actions/:id/record',
    summary: "An action's entries, with proofs that they are in the signed log",
    access: 'person',
    response: recordSchema,
    handle({ caller, id }) {
      requireAuditor(caller)
      return readRecord(gateway, id)
    },
  })

  api.route({
    method: 'GET',
    path: '/v1/audit/entries',
    summary: 'Search the audit log, newest first',
    access: 'person',
    query: entryQuerySchema,
    response: entryPageSchema,
    handle({ caller, query }) {
      requireAuditor(caller)
      return searchEntries(gateway.store, query)
    },
  })

  api.route({
    method: 'GET',
    path: '/v1/audit/checkpoint',
    summary: "The log's signed head, and the public key",
    access: 'person',
    response: checkpointSchema,
    handle({ caller }) {
      requireAuditor(caller)
      return viewCheckpoint(gateway)
    },
  })

  api.route({
    method: 'GET',
    path: '/v1/audit/export',
    summary: 'Download the log as JSON Lines, or its requests as CSV',
    access: 'person',
    query: exportQuerySchema,
    response: MEDIA_TYPES.jsonl,
    handle({ caller, query, reply }) {
      requireAuditor(caller)
      // A download that nobody reads must not hold up a drain.
      const body = Readable.from(exportAs(gateway.store, query), {
        objectMode: false,
        signal: gateway.stopping,
      })
      return reply
        .header('content-type', `${MEDIA_TYPES[query.format]}; charset=utf-8`)
        .header('content-disposition', `attachment; filename="yesonce-audit.${query.format}"`)
        .header('cache-control', 'no-store')
        .send(body)
    },
  })
}
