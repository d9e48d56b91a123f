import { change, describeChecks } from '../check/damage.ts';
import { domain } from './domain.ts';
import { delivery, soundHistory } from './example.ts';

describeChecks(domain, soundHistory, {
  'a pull gives every event once, in order': {
    'a missed event': ({ outside }) => outside.pulled.pop(),
    'an event that comes twice': ({ outside }) => outside.pulled.push(outside.pulled[4]!),
    'a cursor that passes over the rest of its batch'({ outside }) {
      change(outside.pulled[1], { place: '4' });
    },
    'an event that the feed has lost': ({ stored }) => stored.publicRows.pop(),
    'two events with one id': ({ outside }) => change(outside.pulled[4], { id: 'a' }),
  },
  'every webhook is signed': {
    'a request that does not verify': ({ outside }) =>
      change(outside.deliveries[0], { isSigned: false }),
  },
  'a webhook event keeps its id and content': {
    'a repeat under a new id': ({ outside }) => outside.deliveries.push(delivery('all', ['d2'])),
    'a repeat with other content': ({ outside }) =>
      change(outside.deliveries[3]?.events[0], { digest: 'other' }),
    "another tenant's event": ({ outside }) => outside.deliveries.push(delivery('all', ['e'])),
    'an event from before the endpoint': ({ outside }) =>
      outside.deliveries.push(delivery('all', ['a'])),
  },
  'webhook events come in order': {
    'an event that overtakes a failed one': ({ outside }) =>
      change(outside.deliveries[3], { isTaken: false }),
    'a batch out of order': ({ outside }) => outside.deliveries[5]!.events.reverse(),
    'a batch with a gap': ({ outside }) => outside.deliveries[5]!.events.splice(1, 1),
  },
  'each endpoint took every event, or a person was alerted': {
    'an endpoint that stops': ({ outside }) => outside.deliveries.pop(),
    'a last event that failed for good': ({ outside }) =>
      change(outside.deliveries[5], { isTaken: false }),
    'a broken endpoint with no alert': ({ alerts }) => alerts.pop(),
    'an alert about another endpoint': ({ alerts }) =>
      change(alerts[0], { key: 'webhooks.paused.other' }),
    'an endpoint that stays behind an old alert, though its receiver works': ({ outside }) =>
      change(outside.endpoints[1], { breaksWith: undefined }),
  },
  'a configuration is applied wholly or not at all': {
    'one that changes half': ({ operations }) =>
      change(operations[0]?.answers[0]?.results[0], { changes: ['to 9'] }),
    'one that finds half of another': ({ operations }) =>
      change(operations[0]?.answers[0]?.results[0], { changes: ['to 9', 'from 8 to 9'] }),
  },
});
