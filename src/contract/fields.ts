import { z } from 'zod'
import { isJsonObject, type Json, type JsonObject } from './json.ts'

/** Passes the parsed object on untouched, so that what is hashed is what was sent. */
export const jsonObject = z
  .custom<JsonObject>(isJsonObject, 'Expected a JSON object')
  .meta({ type: 'object' })
export const anyJson = z.custom<Json>((value) => value !== undefined, 'Expected a JSON value')
export const timestamp = z.iso.datetime({ offset: true })
