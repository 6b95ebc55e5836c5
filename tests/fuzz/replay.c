/* Runs a target on files, for builds without libFuzzer: replay FILE... */
#include "fuzz.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    LLVMFuzzerInitialize(&argc, &argv);
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        int fd = open(argv[i], O_RDONLY | O_CLOEXEC);
        struct stat status;
        pm_buffer input = {0};
        REQUIRE(fd >= 0 && fstat(fd, &status) == 0);
        REQUIRE(pm_file_read(&input, fd, (size_t)status.st_size, argv[i], NULL) == 0);
        LLVMFuzzerTestOneInput(pm_buffer_slice(&input).data, input.size);
        pm_buffer_free(&input);
        pm_file_close(&fd);
    }
    return 0;
}
