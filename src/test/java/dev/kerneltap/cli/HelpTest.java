package dev.kerneltap.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class HelpTest {
    static Stream<CommandLine> commands() {
        return withSubcommands(Main.commandLine("--help"));
    }

    private static Stream<CommandLine> withSubcommands(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(HelpTest::withSubcommands));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("commands")
    void everyExampleIsOneLineThatItsCommandAccepts(CommandLine command) {
        String help = command.getUsageMessage();
        List<String> examples = help.substring(help.lastIndexOf("\nExample") + 1)
                .lines()
                .skip(1)
                .map(String::strip)
                .toList();

        assertThat(examples).isNotEmpty().allSatisfy(example -> {
            assertThat(example).startsWith(command.getCommandSpec().qualifiedName());
            String[] args = example.substring("kerneltap ".length()).split(" +", -1);
            assertThat(Main.commandLine(args).parseArgs(args).hasSubcommand()).isTrue();
        });
    }
}
