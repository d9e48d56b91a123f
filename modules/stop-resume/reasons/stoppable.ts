// `needsStop` of the rules in SQL, for previews of what an allowance or a pool would stop.

/** For a card that no stop has reached. The arguments are SQL expressions. */
export function isOnOrUnheardSql(state: string, carrierState: string): string {
  return `(${state} = 'ACTIVE' or ${state} = 'UNKNOWN' and ${carrierState} is null)`;
}

/** Whether the card of that alias would get a stop. An import passes the state that it would give it. */
export function wouldBeStoppedSql(
  card: string,
  state = `${card}.state`,
  carrierState = `${card}.carrier_state`,
): string {
  return `(${card}.retired_at is null and (${card}.kept_on_until > now()) is not true and coalesce(
    (select case when live.action = 'STOP' then false when live.state <> 'QUEUED' then true end
     from stop_resume_request as live
     where live.card_id = ${card}.id and live.state in ('QUEUED', 'RUNNING', 'UNCONFIRMED')
     order by live.rank desc limit 1),
    ${state} = 'ACTIVE' or ${isOnOrUnheardSql(state, carrierState)} and ${card}.stopped_from is null))`;
}
