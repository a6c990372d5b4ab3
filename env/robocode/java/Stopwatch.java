import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Random;

/** Times a robot's thread in a round by the processor time that it uses, which other load does not change. */
final class Stopwatch {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final int SUMS_PER_ALLOWANCE = 6250, TRIALS = 20, MILLISECOND = 1_000_000, READINGS_PER_ALLOWANCE = 16;
    // Later versions are faster at logarithms and powers, which Robocode makes up for by repeating them.
    private static final boolean JAVA_8 = System.getProperty("java.version").startsWith("1.");
    static double sum; // keeps the trials from being optimised away

    private final Thread thread;
    private long readAt = System.nanoTime(), used;

    Stopwatch(Thread thread) {
        this.thread = thread;
        used = processorTime(thread);
    }

    static long processorTime(Thread thread) {
        return THREADS.getThreadCpuTime(thread.getId());
    }

    /** The turns that the robot would have skipped for its time in the tick just ended. */
    long skippedTurns(long allowance) {
        long now = System.nanoTime(), elapsed = now - readAt, before = used;
        // Reading the thread's clock at every tick would slow quick robots down.
        if (elapsed < allowance / READINGS_PER_ALLOWANCE) return 0;
        readAt = now;
        used = processorTime(thread);
        return Math.max(0, Math.min(used - before, elapsed)) / allowance; // Windows counts in steps of 16 ms
    }

    /** Robocode's "CPU constant", the nanoseconds that it allows for a tick: the time of a fixed calculation. */
    static long ordinaryAllowance() {
        Random random = new Random(0);
        long best = Long.MAX_VALUE;
        for (int trial = 0; trial < TRIALS; trial++) {
            long start = System.nanoTime();
            for (int count = 0; count < SUMS_PER_ALLOWANCE; count++) sum += calculate(random);
            best = Math.min(best, System.nanoTime() - start); // the best trial is one that nothing interrupted
        }
        return (best / MILLISECOND + 1) * MILLISECOND; // the engine waits in whole milliseconds
    }

    private static double calculate(Random random) {
        double angle = Math.atan(random.nextDouble()), power = random.nextDouble(), logs = 0, exps = 0;
        for (int count = JAVA_8 ? 1 : 6; count > 0; count--) logs += Math.log(angle);
        for (int count = JAVA_8 ? 1 : 62; count > 0; count--) exps += Math.exp(power);
        return Math.hypot(Math.sqrt(Math.abs(logs)), Math.cbrt(10 * random.nextDouble())) / exps;
    }
}
