import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;

/** Makes the engine wait for every robot at every tick, and ends the battle if a robot hangs. */
final class Watchdog {
    private static final long HANG_SECONDS = 5, HANG_CHECK_MILLIS = 100, START_CHECK_MILLIS = 2, BUSY_CHECK_NANOS = 50_000;
    private static final ScheduledExecutorService TIMER = Executors.newSingleThreadScheduledExecutor();

    private final Pipe pipe;
    private final List<Peer> peers;
    private final Thread battleThread = Thread.currentThread();
    private final Future<?> hangChecks;
    private final long[] processorTimes, stuckNanos;
    private Future<?> startChecks;
    private volatile long ticks;
    private long ticksAtCheck = -1;

    Watchdog(Pipe pipe, List<Peer> peers) {
        this.pipe = pipe;
        this.peers = peers;
        processorTimes = new long[peers.size()];
        stuckNanos = new long[peers.size()];
        hangChecks = every(HANG_CHECK_MILLIS, this::checkForHang);
    }

    private static Future<?> every(long millis, Runnable check) {
        return TIMER.scheduleWithFixedDelay(check, millis, millis, TimeUnit.MILLISECONDS);
    }

    /** The engine starts a robot and only then listens for it. If the robot was quicker, it waits 10 s. */
    synchronized void beforeRound() {
        ticks++;
        startChecks = every(START_CHECK_MILLIS, this::endWaitForStart);
    }

    private synchronized void endWaitForStart() {
        if (!startChecks.isCancelled() && peers.stream().anyMatch(Peer::isAsleep)) battleThread.interrupt();
    }

    /** Runs on the battle's thread, and takes the place of the wait that was ended. */
    void roundStarted() {
        synchronized (this) {
            startChecks.cancel(false);
            Thread.interrupted();
        }
        awaitRobots();
    }

    /**
     * The engine does not wait for a robot that has just died. On a busy machine that robot could miss its last
     * events, and so play the next round differently.
     */
    void tickEnded() {
        awaitRobots();
        ticks++;
    }

    private void awaitRobots() {
        for (Peer peer : peers) {
            while (peer.isBusy()) LockSupport.parkNanos(BUSY_CHECK_NANOS);
        }
    }

    synchronized void stop() {
        hangChecks.cancel(false);
        startChecks.cancel(false);
    }

    /** Time spent waiting for a free core does not count, so a busy machine makes no robot hang. */
    private void checkForHang() {
        boolean stalled = ticksAtCheck == ticks;
        ticksAtCheck = ticks;
        for (int index = 0; index < peers.size(); index++) {
            Thread thread = peers.get(index).thread();
            if (thread == null || !thread.isAlive()) continue;
            long used = Stopwatch.processorTime(thread) - processorTimes[index];
            processorTimes[index] += used;
            if (thread.getState() != Thread.State.RUNNABLE) used = TimeUnit.MILLISECONDS.toNanos(HANG_CHECK_MILLIS);
            stuckNanos[index] = stalled && !peers.get(index).isAsleep() ? stuckNanos[index] + used : 0;
            if (stuckNanos[index] > TimeUnit.SECONDS.toNanos(HANG_SECONDS)) {
                pipe.quit("broken", index, "hangs (it took over " + HANG_SECONDS + " s for one tick)");
            }
        }
    }
}
