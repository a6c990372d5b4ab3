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

    /** One robot in one round. */
    private static final class Card {
        Stopwatch stopwatch;
        long skippedTurns;
        int failedHandlers;
        String complaint;
        boolean alive, crashed;
        double dealt;
    }

    private final Pipe pipe;
    private final Random seeds;
    private final long allowance;
    private volatile Thread battleThread;
    private List<Peer> peers;
    private Watchdog watchdog;
    private Card[] cards;
    private IRobotSnapshot[] robots;
    private int decidedAt;
    private final List<Object> lastReply = new ArrayList<>(Arrays.asList("finished"));

    Referee(Pipe pipe, long seed, long allowance) {
        this.pipe = pipe;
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
        peers = Peer.all();
        watchdog = new Watchdog(pipe, peers);
        watchdog.beforeRound();
    }

    @Override public void onRoundStarted(RoundStartedEvent event) {
        watchdog.awaitRobots();
        decidedAt = 0;
        cards = new Card[peers.size()];
        for (int index = 0; index < cards.length; index++) {
            cards[index] = new Card();
            cards[index].stopwatch = new Stopwatch(peers.get(index).thread());
        }
    }

    @Override public void onTurnEnded(TurnEndedEvent event) {
        watchdog.tickEnded();
        robots = event.getTurnSnapshot().getRobots();
        if (decidedAt > 0) return; // the engine plays on for show
        int survivors = 0;
        for (int index = 0; index < cards.length; index++) {
            read(robots[index].getOutputStreamSnapshot(), cards[index]);
            cards[index].skippedTurns += cards[index].stopwatch.skippedTurns(allowance);
            if (robots[index].getState().isAlive()) survivors++;
        }
        if (survivors < 2) decide(event.getTurnSnapshot().getTurn());
    }

    /** Robocode tells why a robot failed only on its console. */
    private static void read(String console, Card card) {
        if (console == null || console.isEmpty()) return;
        for (String line : console.split("\n")) {
            if (FAILED_HANDLER.matcher(line).find()) card.failedHandlers++;
            if (card.complaint == null && COMPLAINT.matcher(line).find()) card.complaint = line.replace("SYSTEM:", "").trim();
        }
    }

    private void decide(int tick) {
        decidedAt = tick;
        for (int index = 0; index < cards.length; index++) {
            Card card = cards[index];
            IScoreSnapshot score = robots[index].getScoreSnapshot();
            card.alive = robots[index].getState().isAlive();
            card.dealt = score.getCurrentBulletDamageScore() + score.getCurrentRammingDamageScore() / 2;
            card.crashed = peers.get(index).isDisabled() || card.failedHandlers >= FAILED_HANDLERS_IN_A_CRASH;
        }
    }

    @Override public void onRoundEnded(RoundEndedEvent event) {
        List<Object> fields = new ArrayList<>(Arrays.asList("round", decidedAt));
        for (int index = 0; index < cards.length; index++) {
            Card card = cards[index];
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
