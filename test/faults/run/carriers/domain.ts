import { changesOfState, type Domain, OUTSIDE_TIMEOUT_SECONDS } from '../domain.ts';
import { startCarrier } from './carrier.ts';
import { checkCards, checkSwitchCalls } from './check-switches.ts';
import { classificationWork } from './classification-work.ts';
import { gatewayWork } from './gateway-work.ts';
import type { Outside, Stored } from './history.ts';
import { EFFECTS, LISTS } from './stored.ts';
import { switchWork } from './switch-work.ts';

/** The gateway, the classification of its errors, and switches of cards. */
export const domain: Domain<Stored, Outside> = {
  name: 'carriers',
  settings: {
    'gateway.limiter.mode': 'enforce',
    'gateway.limiter.throttled_backoff_seconds': 1,
    'gateway.call.timeout_seconds': OUTSIDE_TIMEOUT_SECONDS,
    'gateway.jobs.rate_limited_delay_seconds': 1,
    'stop_resume.confirm.delay_seconds': 1,
    'stop_resume.confirm.settle_seconds': 5,
  },
  async start(site, started) {
    const admins = site.instances.map(({ admin }) => admin);
    const carrier = started.use(await startCarrier(admins, site.seed));
    return {
      works: [classificationWork, gatewayWork(carrier), switchWork(site, carrier)],
      parties: [carrier],
      received: ({ cards }) => carrier.received(cards.map(({ iccid }) => iccid)),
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
  ],
  effects: EFFECTS,
  lists: LISTS,
  unfinished: {
    'switches to finish': `stop_resume_request where state in ('QUEUED', 'RUNNING', 'UNCONFIRMED')`,
    'cards to check again': 'stop_resume_card where recheck_at is not null',
  },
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
  },
  *outcomes({ stored }) {
    for (const { state, isRecheck, outcomes } of stored.switchRequests) {
      yield `switch ${state}`;
      if (isRecheck) yield 'switch sent again after a status';
      for (const outcome of outcomes) yield `switch call ${outcome}`;
    }
  },
  neededOutcomes: ['switch SUCCEEDED', 'switch call UNKNOWN'],
};
