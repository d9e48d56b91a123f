import type { Migration } from '../../server/index.ts';

// A sign-in no longer takes `success` from the shared reply, so one that did gets a copy. The
// definition is edited as text, as jsonb would reorder the fields of its bodies. It was stored
// without spaces, and the type json gives each part exactly as it is written.
const COPY_SUCCESS = String.raw`
  with readable as materialized (
    select id, protocol ->> 'definition' as definition from gateway_carrier
    where protocol ->> 'strategy' = 'CONFIGURED'
      -- PostgreSQL cannot look into JSON that has a NUL or half of a surrogate pair.
      and protocol ->> 'definition' !~ '\\u(0000|d[89a-f])'
  ), parts as (
    select id, definition,
      (definition::json #> '{auth,fetch}')::text as sign_in,
      (definition::json #> '{auth,fetch,reply}')::text as reply,
      (definition::json #> '{reply,success}')::text as success
    from readable where definition::json #> '{auth,fetch,reply,success}' is null
  )
  update gateway_carrier as carrier
  set protocol = jsonb_set(protocol, '{definition}', to_jsonb(replace(definition, sign_in,
    replace(sign_in, '"reply":' || reply, '"reply":{"success":' || success || ',' || substr(reply, 2)))))
  from parts where parts.id = carrier.id and reply is not null and success is not null`;

export const signInSuccess: Migration = {
  name: '0008-sign-in-success',
  up: [COPY_SUCCESS],
  // The copy means the same to 0.1.0.
  down: [],
};
