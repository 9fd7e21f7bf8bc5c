package dev.kerneltap.cli;

import picocli.CommandLine.Option;

/** The flag for SGLang's own logger, on every command that reads calls. */
final class KernelLogOption {
    @Option(
            names = "--sglang-kernels",
            description = "Also read the blocks of SGLang's kernel logger (SGLANG_KERNEL_API_LOGLEVEL=3) as calls.")
    boolean sglangKernels;
}
