import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { type ExportResult, ExportResultCode } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import {
  BatchSpanProcessor,
  ConsoleSpanExporter,
  type ReadableSpan,
  type SpanExporter,
  type SpanProcessor,
} from '@opentelemetry/sdk-trace';
import type { Counter } from 'prom-client';
import type { CollectorConfig, TracingConfig } from '../../config/tracing.ts';
import { codeOf, messageOf } from '../../core/errors/inspect.ts';
import type { Logger } from '../../core/logger.ts';
import type { Metrics } from '../../core/metrics.ts';

/** What a stop waits for the last spans. */
const FLUSH_MS = 2000;
/** A collector that only just keeps up would otherwise be logged as lost and back at every batch. */
const RECOVERY_MS = 10_000;

type ExporterOptions = NonNullable<ConstructorParameters<typeof JsonExporter>[0]>;

function exporterOf(collector: CollectorConfig | undefined): SpanExporter {
  if (!collector) return new ConsoleSpanExporter();
  const { url, headers, protocol, timeoutMs } = collector;
  // The package does not export its enum, whose values these are.
  const compression = collector.compression as ExporterOptions['compression'];
  const Exporter = protocol === 'http/json' ? JsonExporter : ProtobufExporter;
  return new Exporter({ url, headers, compression, timeoutMillis: timeoutMs });
}

function reasonOf(error: unknown): string {
  const code = codeOf(error) ?? '';
  return /^\d{3}$/.test(code) ? `HTTP status ${code}` : messageOf(error);
}

/** The SDK's batching, which loses spans without a word. This counts them, and logs each outage once. */
export class SpanQueue implements SpanProcessor {
  readonly #config: TracingConfig;
  readonly #batches: BatchSpanProcessor;
  readonly #dropped: Counter;
  readonly #log: Logger;
  #queued = 0;
  /** Undefined while all is well. */
  #lastLossAt: number | undefined;

  constructor(config: TracingConfig, metrics: Metrics, log: Logger) {
    const exporter = exporterOf(config.collector);
    this.#config = config;
    this.#dropped = metrics.counter('spans_dropped_total', 'Spans that no collector took.');
    // Its path or query may hold a token.
    this.#log = log.child({ collector: config.collector && new URL(config.collector.url).origin });
    this.#batches = new BatchSpanProcessor({
      exporter: {
        export: (spans, done) => {
          this.#queued -= spans.length;
          // The SDK calls this from the request that fills a batch, which is answered first.
          setImmediate(() => this.#export(exporter, spans, done));
        },
        // Behind a batch that waits for its turn, as the exporter waits only for those that it has.
        shutdown: () => nextTurn().then(() => exporter.shutdown()),
      },
      scheduledDelayMillis: config.delayMs,
      // The exporter gives up by itself. This is for a collector that answers in a trickle.
      exportTimeoutMillis: 3 * (config.collector?.timeoutMs ?? FLUSH_MS),
      maxQueueSize: config.maxQueuedSpans,
      maxExportBatchSize: config.maxBatchSpans,
    });
  }

  onStart(): void {}

  onEnd(span: ReadableSpan): void {
    if (this.#queued >= this.#config.maxQueuedSpans) {
      this.#lose(1, 'they come faster than the collector takes them');
    } else {
      this.#queued++;
      this.#batches.onEnd(span);
    }
  }

  forceFlush(): Promise<void> {
    return this.#batches.forceFlush();
  }

  async shutdown(): Promise<void> {
    const deadline = new AbortController();
    const isFlushed = await Promise.race([
      this.#batches.shutdown().then(() => true),
      sleep(FLUSH_MS, false, { signal: deadline.signal }),
    ]).catch(() => false);
    deadline.abort();
    if (!isFlushed) this.#lose(0, 'the collector did not answer before the stop');
  }

  #export(
    exporter: SpanExporter,
    spans: ReadableSpan[],
    done: (result: ExportResult) => void,
  ): void {
    const settle = ({ code, error }: ExportResult): void => {
      if (code === ExportResultCode.SUCCESS) this.#noteSuccess();
      else this.#lose(spans.length, reasonOf(error));
      // Else the SDK would tell the process's global error handler, at every batch.
      done({ code: ExportResultCode.SUCCESS });
    };
    try {
      exporter.export(spans, settle);
    } catch (error) {
      settle({ code: ExportResultCode.FAILED, error: new Error(messageOf(error)) });
    }
  }

  #lose(count: number, reason: string): void {
    this.#dropped.inc(count);
    if (this.#lastLossAt === undefined) this.#log.warn({ reason }, 'spans are being dropped');
    this.#lastLossAt = performance.now();
  }

  #noteSuccess(): void {
    if (this.#lastLossAt === undefined || performance.now() - this.#lastLossAt < RECOVERY_MS)
      return;
    this.#lastLossAt = undefined;
    this.#log.info('spans are exported again');
  }
}
