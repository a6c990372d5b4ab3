import java.lang.reflect.Field;
import java.util.*;
import java.util.regex.Pattern;
import robocode.control.RandomFactory;
import robocode.control.events.*;
import robocode.control.snapshot.*;

/** Follows one battle: it seeds each round, and reports how each robot did in it. */
final class Referee extends BattleAdaptor {
    private static final Pattern COMPLAINT =
            Pattern.compile("\\.\\w*(Exception|Error)\\b|^SYSTEM: .*(disabled|denied|Preventing)|^Preventing");
    private static final Pattern FAILED_HANDLER = Pattern.compile("^SYSTEM: .* occurred on ");
    // Robocode lets a robot go on after an exception in an event handler. With this many, it is not playing.
    private static final int FAILED_HANDLERS_IN_A_CRASH = 5;
    private static final int FIRST_TICK_ALLOWANCES = 10; // Robocode gives a round's first tick that much longer

    /** How one robot is doing in this round. */
    private static final class Scorecard {
        Stopwatch stopwatch;
        long skippedTurns;
        int failedHandlers;
        String complaint;
        boolean alive, crashed;
        double dealt;
    }

    private final Pipe pipe;
    private final Puppeteer puppeteer; // null unless tankq follows every tick
    private final Random seeds;
    private final long allowance;
    private volatile Thread battleThread;
    private List<Peer> peers;
    private Watchdog watchdog;
    private Scorecard[] cards;
    private IRobotSnapshot[] robots;
    private int decidedAt; // the tick after which at most one robot lived, or 0 until then
    private final List<Object> lastReply = new ArrayList<>(Arrays.asList("finished"));

    Referee(Pipe pipe, Puppeteer puppeteer, long seed, long allowance) {
        this.pipe = pipe;
        this.puppeteer = puppeteer;
        this.allowance = allowance;
        seeds = new Random(seed);
        seedRound();
    }

    /** How many numbers a round draws depends on the play, so each has a seed of its own. */
    private void seedRound() {
        RandomFactory.getRandom().setSeed(seeds.nextLong());
        try {
            Field generator = Class.forName("java.lang.Math$RandomNumberGeneratorHolder").getDeclaredField("randomNumberGenerator");
            generator.setAccessible(true);
            ((Random) generator.get(null)).setSeed(seeds.nextLong());
        } catch (ReflectiveOperationException otherJava) {
            // Only the robots' calls of Math.random() stay unseeded.
        }
    }

    @Override public void onBattleStarted(BattleStartedEvent event) {
        battleThread = Thread.currentThread();
        try {
            peers = Peer.all();
        } catch (IllegalStateException otherRobocode) { // the engine would swallow it
            pipe.quit("failed", otherRobocode.getMessage());
        }
        watchdog = new Watchdog(pipe, peers);
        watchdog.beforeRound();
    }

    @Override public void onRoundStarted(RoundStartedEvent event) {
        watchdog.roundStarted();
        decidedAt = 0;
        cards = new Scorecard[peers.size()];
        for (int index = 0; index < cards.length; index++) {
            cards[index] = new Scorecard();
            cards[index].stopwatch = new Stopwatch(peers.get(index).thread());
        }
        robots = event.getStartSnapshot().getRobots();
        if (puppeteer != null) puppeteer.startRound(peers, event.getStartSnapshot());
    }

    @Override public void onTurnEnded(TurnEndedEvent event) {
        watchdog.tickEnded();
        robots = event.getTurnSnapshot().getRobots();
        if (decidedAt > 0) return; // the engine plays on for the winner's victory dance
        int tick = event.getTurnSnapshot().getTurn(), survivors = 0;
        boolean crashed = false;
        for (int index = 0; index < cards.length; index++) {
            Scorecard card = cards[index];
            note(robots[index], peers.get(index), card, tick == 1 ? FIRST_TICK_ALLOWANCES * allowance : allowance);
            if (card.alive) survivors++;
            crashed |= card.crashed;
        }
        if (survivors < 2) decidedAt = tick;
        if (puppeteer != null) puppeteer.exchange(event.getTurnSnapshot(), survivors < 2, crashed);
    }

    private void note(IRobotSnapshot robot, Peer peer, Scorecard card, long allowance) {
        IScoreSnapshot score = robot.getScoreSnapshot();
        read(robot.getOutputStreamSnapshot(), card);
        card.alive = robot.getState().isAlive();
        card.dealt = score.getCurrentBulletDamageScore() + score.getCurrentRammingDamageScore() / 2;
        card.skippedTurns += card.stopwatch.skippedTurns(allowance);
        card.crashed |= robot.getEnergy() == 0 && peer.isDisabled() || card.failedHandlers >= FAILED_HANDLERS_IN_A_CRASH;
    }

    /** Robocode tells why a robot failed only on its console. */
    private static void read(String console, Scorecard card) {
        if (console == null || console.isEmpty()) return;
        for (String line : console.split("\n")) {
            if (FAILED_HANDLER.matcher(line).find()) card.failedHandlers++;
            if (card.complaint == null && COMPLAINT.matcher(line).find()) card.complaint = line.replace("SYSTEM:", "").trim();
        }
    }

    @Override public void onRoundEnded(RoundEndedEvent event) {
        List<Object> fields = new ArrayList<>(Arrays.asList("round", decidedAt));
        for (int index = 0; index < cards.length; index++) {
            Scorecard card = cards[index];
            String crash = !card.crashed ? "" : card.complaint == null ? "Robocode disabled it" : card.complaint;
            double totalScore = robots[index].getScoreSnapshot().getTotalScore();
            Collections.addAll(fields, card.alive ? 1 : 0, totalScore, card.dealt, card.skippedTurns, crash);
        }
        pipe.send(fields.toArray());
        seedRound();
        watchdog.beforeRound();
    }

    @Override public void onBattleCompleted(BattleCompletedEvent event) {
        for (robocode.BattleResults results : event.getIndexedResults()) lastReply.add(results.getScore());
    }

    /** The engine says that a battle is over before it has closed the jars, which the next one may be reading. */
    Object[] awaitEnd() {
        if (battleThread == null) throw new IllegalStateException("the battle did not start");
        watchdog.stop();
        try {
            battleThread.join();
        } catch (InterruptedException interruption) {
            throw new IllegalStateException(interruption);
        }
        return lastReply.toArray();
    }
}
