import { changesOfState, type Domain, OUTSIDE_TIMEOUT_SECONDS } from '../domain.ts';
import { asParty, FIRST_QUOTA, received, startCarriers } from './carriers.ts';
import { checkAllowanceAlerts, checkStopsByUsage, checkUsage } from './check-allowances.ts';
import { checkExports } from './check-exports.ts';
import {
  checkCircuitAlerts,
  checkOpenCircuits,
  checkQuota,
  checkQuotaAlerts,
} from './check-holds.ts';
import { checkOrdinaryRate, checkStrictRate, GUARD_MS } from './check-rates.ts';
import { checkCards, checkFailureAlerts, checkSwitchCalls } from './check-switches.ts';
import { classificationWork } from './classification-work.ts';
import { CARD_EXPORTS, importWork } from './file-work.ts';
import { gatewayWork } from './gateway-work.ts';
import type { Notes, Outside, Stored } from './history.ts';
import { holdWork, liftQuota } from './hold-work.ts';
import { NEEDED_OUTCOMES, outcomesOf } from './outcomes.ts';
import { EFFECTS, LISTS, UNFINISHED } from './stored.ts';
import { switchWork } from './switch-work.ts';
import { usageWork } from './usage-work.ts';

/** The gateway, the classification of its errors, and cards with their switches, allowances and files. */
export const domain: Domain<Stored, Outside> = {
  name: 'carriers',
  settings: {
    'gateway.limiter.mode': 'enforce',
    'gateway.limiter.throttled_backoff_seconds': 1,
    'gateway.limiter.guard_ms': GUARD_MS,
    'gateway.circuit.fault_pause_seconds': 2,
    'gateway.call.timeout_seconds': OUTSIDE_TIMEOUT_SECONDS,
    'gateway.jobs.rate_limited_delay_seconds': 1,
    'stop_resume.confirm.delay_seconds': 1,
    'stop_resume.confirm.settle_seconds': 5,
    'stop_resume.switch.failure_alert_seconds': 1,
    'stop_resume.allowance.alert_seconds': 1,
  },
  async start(site, started) {
    const { admin } = site;
    const carriers = await startCarriers(site, started);
    const quotaSizes = [{ at: 0, maxCalls: FIRST_QUOTA }];
    const notes: Notes = { outages: [], quotaSizes, accounts: [], cardExports: [] };
    return {
      works: [
        classificationWork,
        gatewayWork(carriers),
        holdWork(carriers, notes),
        switchWork(admin, carriers, notes),
        await usageWork(admin, carriers, notes),
        importWork(carriers, notes),
      ],
      parties: [asParty(carriers)],
      calmDown: () => liftQuota(admin.insistent, carriers, notes),
      received: ({ cards }) => ({ ...received(carriers, cards), ...structuredClone(notes) }),
    };
  },
  operationKinds: [
    'classificationRuleCreate',
    'errorClassify',
    'permitAcquire',
    'permitReport',
    'carrierCall',
    'cardStop',
    'cardResume',
    'cardBulkSwitch',
    'cardSwitchReport',
    'limitGroupUpdate',
    'cardUsageReport',
    'cardUpdate',
    'cardPoolUpdate',
    'cards import',
    ...CARD_EXPORTS.map((name) => `${name} export`),
  ],
  effects: EFFECTS,
  lists: LISTS,
  unfinished: UNFINISHED,
  feeds: [
    changesOfState(
      'stop-resume.request',
      'switchRequestChanged',
      'switchRequestId',
      'stop_resume_request',
    ),
    {
      topic: 'stop-resume.card',
      field: 'cardChanged',
      selection: 'iccid state',
      read: ({ iccid, state }) => ({ states: { [iccid]: state } }),
      states: 'select iccid as id, state from stop_resume_card',
    },
  ],
  checks: {
    'no switch was repeated on a guess': checkSwitchCalls,
    'each card is in its last wanted state or visibly failed': checkCards,
    'a person was alerted to each failed switch': checkFailureAlerts,
    'the carrier saw no more than a strict limit': checkStrictRate,
    'the carrier saw no more than an ordinary limit, within its guard': checkOrdinaryRate,
    'only probes passed an open circuit': checkOpenCircuits,
    'a person was alerted to each opening and closing of a circuit': checkCircuitAlerts,
    'calls stayed within their quota, and were counted': checkQuota,
    'a person was alerted to a quota that was used up': checkQuotaAlerts,
    'usage and allowances add up': checkUsage,
    'a card is stopped once while its allowance is used up, and only then': checkStopsByUsage,
    'a person was alerted to each allowance that was used up': checkAllowanceAlerts,
    'an export has each acknowledged row once': checkExports,
  },
  outcomes: outcomesOf,
  neededOutcomes: NEEDED_OUTCOMES,
};
