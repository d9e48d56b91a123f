// `ballast/work`. What runs in the background: jobs, events, loops, and their metrics and traces.
export type {
  /** What `context.metrics.counter` returns. */
  Counter,
  /** What `context.metrics.histogram` returns. */
  Histogram,
} from 'prom-client';
export { coalesceRuns } from '../core/coalesce-runs.ts';
export { type Loop, type Stoppable, startLoop, stopAll } from '../core/loop.ts';
export { inBackground, yieldToOthers } from '../core/sharing/share.ts';
export { currentTraceparent, traceWait, withSpan } from '../core/tracing/span.ts';
export type { ModuleTracer, WorkOptions, WorkSpan } from '../core/tracing/tracer.ts';
export type { Alert } from '../services/alerts/alerts.ts';
export { WorkerPool, type WorkerPoolOptions } from '../services/background/worker-pool.ts';
export { WriteBuffer, type WriteBufferOptions } from '../services/background/write-buffer.ts';
export type {
  ForwardDestination,
  ForwarderNotice,
  ForwarderOptions,
  ForwarderStatus,
  ForwardFailure,
} from '../services/consumers/forwarding/forwarder.ts';
export type { Forwarders } from '../services/consumers/forwarding/forwarders.ts';
export type { Consumer } from '../services/consumers/runner.ts';
export type { ReadableTopic } from '../services/events/events.ts';
export type {
  EventSelection,
  EventTopic,
  PublicEventPage,
} from '../services/events/public-events.ts';
export type { LimitedReader, PublicEvent } from '../services/events/public-topic.ts';
export type { FeedEvent } from '../services/events/tail.ts';
export type { DeferringError } from '../services/jobs/deferral.ts';
export type { Job, JobFailure, JobName, JobRun } from '../services/jobs/job.ts';
export type { EnqueueOptions } from '../services/jobs/jobs.ts';
