import type { Reporter, TestModule } from 'vitest/node';

/** Names the suites that could not run for want of an outside program. */
export class LeftOutReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[]) {
    if (modules[0]?.project.globalConfig.testNamePattern) return;
    const leftOut = modules.flatMap((module) =>
      [...module.children.suites()]
        .filter((suite) => suite.options.mode === 'skip')
        .map((suite) => `  ${module.relativeModuleId}: ${suite.name}`),
    );
    if (leftOut.length === 0) return;
    console.error(`Left out, as a program that they need could not be had:\n${leftOut.join('\n')}`);
    if (process.env.BALLAST_TEST_REQUIRE_ALL) process.exitCode = 1;
  }
}
