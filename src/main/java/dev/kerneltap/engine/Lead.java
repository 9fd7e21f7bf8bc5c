package dev.kerneltap.engine;

import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What stands before a message. The server's own prefix is the part from the last clock on, and vLLM's title of its
 * process. The rest was added by whatever ran the server or collected its log, and names no rank whatever it spells.
 *
 * @param prefix what was taken off the line, or stood beside the message in JSON
 * @param text what is left of the line before the message
 * @param ranks the tags that a JSON log had in other fields, such as {@code DP1 PP0}
 */
public record Lead(String prefix, String text, String ranks) {
    /** Stands for a data-parallel rank in a line about all of them. */
    public static final int AGGREGATED = -1;

    static final Pattern CLOCK =
            Pattern.compile("(?<!\\d)(?:\\d{4}-)?\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d{1,9})?");

    private static final Pattern OFFSET = Pattern.compile("Z|[-+](?:0\\d|1[0-4]):?[0-5]\\d");
    private static final String TAG = "[A-Z_]{2,8}\\d{1,9}";
    private static final Pattern TIME = Pattern.compile("\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d{1,9})?");

    /** SGLang's tags follow its clock, or stand alone in brackets right before the message. */
    private static final Pattern TAGS =
            Pattern.compile("^(?: " + TAG + "){1,8}(?=[] :])|(?<=\\[)" + TAG + "(?: " + TAG + "){0,7}(?=]:? *$)");

    private static final Pattern TITLE =
            Pattern.compile("\\((?:VLLM::)?(?:EngineCore|Worker|A(?:PI|pi)Server)\\w{0,64}(?= pid=)");
    private static final Pattern ENGINE = Pattern.compile("\\bEngine (\\d{1,4}):| Engines Aggregated:");

    /** SGLang's MOE_DP is a rank within one engine, and no DP. */
    private static final Pattern RANK = Pattern.compile("(?<![A-Za-z]|MOE_)([CDPT]P)(\\d{1,4})(?!\\d)");

    private static final Pattern STAGE = Pattern.compile("(?<![A-Za-z])(?:PP|ATTN_CP)\\d{1,4}(?!\\d)");

    /** What differs between two lines of one process: a progress bar, a time, a number, and the logger's own name. */
    private static final Pattern PASSING = Pattern.compile(
            "^.*%\\|[^]]*]?|\\([^()]{0,200}pid=[^()]{0,200}\\)"
                    + "|(?<![\\w.=/-])(?:(?!\\d+(?:\\.\\d+){3})[\\d./=-]|[\\w./]{0,64}(?:loggers|metrics)\\b|INFO|DEBUG)[\\w.=/-]*+");

    private static final Pattern JOURNAL_PID = Pattern.compile("\\[(\\d+)]:");
    private static final int MOST_FOREIGN = 512;
    private static final int BEFORE_SECONDS = "00:00".length();

    /** Dynamo's logger replaces an engine's. Its time comes first, and may have been taken off the line. */
    private static final String LEVEL_AND_MODULE = "(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR) ++[\\w.:]{1,200}: ";

    private static final Pattern LOGGER =
            Pattern.compile(Engines.ALL.stream().map(Engine::loggerPrefix).collect(Collectors.joining("|"))
                    + "|(?:^|\\dZ) *+" + LEVEL_AND_MODULE);

    /** A logger's prefix can go on with another, where one program relays another's log, and with names in brackets. */
    private static final Pattern MORE_PREFIX = Pattern.compile(
            "(?: *+(?:" + LOGGER + "|" + LEVEL_AND_MODULE
                    + "|\\[[^]]{1,200}]:? |\\([^()]{0,200}pid=[^()]{0,200}\\) |Engine \\d+: |\\d+ Engines Aggregated: )){0,8} *");

    /** The index of the first prefix of a logger in {@code text}, or -1. */
    static int loggerPrefixIn(String text) {
        Matcher logger = LOGGER.matcher(text);
        return (mayHaveTime(text) ? logger.find() : logger.lookingAt()) ? logger.start() : -1;
    }

    /** A prefix can lack a time only at the start, so the rest of most messages need not be searched. */
    private static boolean mayHaveTime(String text) {
        int colon = text.indexOf(':');
        while (colon >= 0 && !text.startsWith(":", colon + ":00".length())) {
            colon = text.indexOf(':', colon + 1);
        }
        return colon >= 0 || text.indexOf('Z') >= 0;
    }

    /** Whether a message can start after {@code text}, which it cannot if another has started behind a logger's prefix. */
    static boolean endsBeforeMessage(String text) {
        Matcher logger = LOGGER.matcher(text);
        return !logger.find()
                || logger.end() == text.length()
                || MORE_PREFIX.matcher(text.substring(logger.end())).matches();
    }

    /** The number in {@code Engine 003:}, or else in a tag such as {@code DP3}, or else 0. */
    public int engine() {
        String own = text.contains("Engine") ? afterTime() : "";
        int word = own.indexOf("Engine");
        Matcher engine = word < 0 ? null : ENGINE.matcher(own);
        if (engine != null && engine.find(Math.max(0, word - 1))) {
            return engine.group(1) == null ? AGGREGATED : Integer.parseInt(engine.group(1));
        }
        return Math.max(0, rank("DP"));
    }

    /** The number in a tag such as {@code TP3}, for {@code CP}, {@code DP}, {@code PP} or {@code TP}; -1 if there is none. */
    public int rank(String tag) {
        if (!mentions(tag)) {
            return -1;
        }
        for (Matcher rank = RANK.matcher(tags()); rank.find(); ) {
            if (rank.group(1).equals(tag)) {
                return Integer.parseInt(rank.group(2));
            }
        }
        return -1;
    }

    /** Which of the ranks that print the same batch this is: a pipeline stage, or a part of the context. Or empty. */
    String stage() {
        return mentions("PP") || mentions("_CP")
                ? STAGE.matcher(tags()).results().map(MatchResult::group).collect(Collectors.joining(" "))
                : "";
    }

    /** A date and time as printed, with its offset from UTC if it states one, as Dynamo's do. */
    public record Stamp(String clock, @Nullable ZoneOffset offset) {}

    /** The last one. Earlier ones were added by whatever collected the log. */
    public @Nullable Stamp stamp() {
        for (String source : List.of(text, prefix)) {
            MatchResult clock = last(CLOCK, source);
            if (clock != null) {
                Matcher offset = OFFSET.matcher(source).region(clock.end(), source.length());
                return new Stamp(clock.group(), offset.lookingAt() ? ZoneOffset.of(offset.group()) : null);
            }
        }
        return null;
    }

    /** The names in a prefix that is not known, such as a pod's from stern or a host's from the journal. */
    String foreignNames() {
        MatchResult clock = last(CLOCK, text);
        int end = clock == null ? 0 : clock.start();
        String foreign = text.substring(Math.max(0, end - MOST_FOREIGN), end);
        return PASSING.matcher(JOURNAL_PID.matcher(foreign).replaceAll(" unit=$1"))
                .replaceAll(" ");
    }

    /** The ranks that the server's own prefix names, as it prints them. */
    public String tags() {
        Matcher tags = TAGS.matcher(afterTime());
        MatchResult own = tags.find() ? tags : last(TITLE, prefix + text);
        return (own == null ? "" : own.group()) + " " + ranks;
    }

    private String afterTime() {
        Matcher time = TIME.matcher(text);
        for (int colon = text.lastIndexOf(':'); colon >= BEFORE_SECONDS; colon = text.lastIndexOf(':', colon - 1)) {
            if (time.region(colon - BEFORE_SECONDS, text.length()).lookingAt()) {
                return text.substring(time.end());
            }
        }
        return text;
    }

    private boolean mentions(String word) {
        return text.contains(word) || prefix.contains(word) || ranks.contains(word);
    }

    static @Nullable MatchResult last(Pattern pattern, String text) {
        MatchResult last = null;
        for (Matcher found = pattern.matcher(text); found.find(); ) {
            last = found.toMatchResult();
        }
        return last;
    }
}
