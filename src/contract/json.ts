import { z } from 'zod'

export type Json = null | boolean | number | string | Json[] | JsonObject
export type JsonObject = { [key: string]: Json }

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** Passes the parsed object on untouched, so that what is hashed is what was sent. */
export const jsonObject = z
  .custom<JsonObject>(isJsonObject, 'Expected a JSON object')
  .meta({ type: 'object' })
export const anyJson = z.custom<Json>((value) => value !== undefined, 'Expected a JSON value')
export const timestamp = z.iso.datetime({ offset: true })
