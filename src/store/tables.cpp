#include "store/tables.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <fcntl.h>
#include <rocksdb/file_system.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/utilities/object_registry.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

namespace
{

using rocksdb::IOStatus;

thread_local bool spares_tables;

bool is_table(const std::string &path)
{
    return rocksdb::Slice(path).ends_with(".sst");
}

class MappedFile final : public rocksdb::FSRandomAccessFile
{
  public:
    explicit MappedFile(std::string path) : path_(std::move(path))
    {
    }
    MappedFile(const MappedFile &) = delete;
    MappedFile &operator=(const MappedFile &) = delete;

    ~MappedFile() override
    {
        if (size_ > 0)
            munmap(bytes_, size_);
    }

    IOStatus Map()
    {
        int fd = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
        int cause = fd >= 0 && MapDescriptor(fd) ? 0 : errno;
        if (fd >= 0)
            close(fd);
        if (cause)
            return IOStatus::IOError(path_, std::generic_category().message(cause));
        return IOStatus::OK();
    }

    IOStatus Read(uint64_t offset, size_t size, const rocksdb::IOOptions &, rocksdb::Slice *result,
                  char *, rocksdb::IODebugContext *) const override
    {
        *result = rocksdb::Slice();
        if (offset > size_)
            return IOStatus::Corruption(path_, "read past its end");
        *result = rocksdb::Slice(static_cast<const char *>(bytes_) + offset,
                                 std::min<size_t>(size, size_ - offset));
        return IOStatus::OK();
    }

  private:
    bool MapDescriptor(int fd)
    {
        struct stat status {
        };
        if (fstat(fd, &status) < 0)
            return false;
        auto size = static_cast<size_t>(status.st_size);
        if (size > 0 && (bytes_ = mmap(nullptr, size, PROT_READ, MAP_SHARED, fd, 0)) == MAP_FAILED)
            return false;
        size_ = size;
        return true;
    }

    std::string path_;
    void *bytes_ = nullptr;
    size_t size_ = 0;
};

class MappingFileSystem final : public rocksdb::FileSystemWrapper
{
  public:
    MappingFileSystem() : FileSystemWrapper(FileSystem::Default())
    {
    }

    const char *Name() const override
    {
        return PM_TABLES_ENV;
    }

    IOStatus NewRandomAccessFile(const std::string &path, const rocksdb::FileOptions &,
                                 std::unique_ptr<rocksdb::FSRandomAccessFile> *result,
                                 rocksdb::IODebugContext *) override
    {
        auto file = std::make_unique<MappedFile>(path);
        IOStatus status = file->Map();
        if (status.ok())
            *result = std::move(file);
        return status;
    }

    IOStatus DeleteFile(const std::string &path, const rocksdb::IOOptions &options,
                        rocksdb::IODebugContext *debug) override
    {
        return spares_tables && is_table(path) ? IOStatus::OK()
                                               : target()->DeleteFile(path, options, debug);
    }
};

/* It is never destroyed, since a library may still be open while the program exits. */
rocksdb::Env *register_env()
{
    rocksdb::Env *env = rocksdb::NewCompositeEnv(std::make_shared<MappingFileSystem>()).release();
    rocksdb::ObjectLibrary::Default()->AddFactory<rocksdb::Env>(
        PM_TABLES_ENV,
        [env](const std::string &, std::unique_ptr<rocksdb::Env> *, std::string *) { return env; });
    return env;
}

rocksdb::Env *mapping_env()
{
    static rocksdb::Env *const env = register_env();
    return env;
}

bool is_unreadable(const std::string &path)
{
    rocksdb::Options options;
    options.env = mapping_env();
    options.allow_mmap_reads = true;
    rocksdb::SstFileReader reader(options);
    rocksdb::Status status = reader.Open(path);
    if (!status.ok())
        return !status.IsIOError();
    /* No checksum covers this number. It is 0 in every part, since parts never overlap. */
    rocksdb::UserCollectedProperties properties =
        reader.GetTableProperties()->user_collected_properties;
    return properties["rocksdb.external_sst_file.global_seqno"].find_first_not_of('\0') !=
           std::string::npos;
}

} // namespace

bool pm_tables_register(void)
try {
    return mapping_env() != nullptr;
} catch (const std::bad_alloc &) {
    return false;
}

void pm_tables_spare(bool spares)
{
    spares_tables = spares;
}

bool pm_tables_find_unreadable(char *name, size_t size, const char *folder)
try {
    std::vector<std::string> files;
    mapping_env()->GetChildren(folder, &files).PermitUncheckedError();
    auto found = std::find_if(files.begin(), files.end(), [folder](const std::string &file) {
        return is_table(file) && is_unreadable(folder + ("/" + file));
    });
    return found != files.end() && snprintf(name, size, "%s", found->c_str()) > 0;
} catch (const std::bad_alloc &) {
    return false;
}
