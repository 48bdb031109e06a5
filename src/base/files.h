// Whole files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace viewfuzz {

// Both throw UserError with the path and the system's reason.
std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view contents);

// With its parents, unless it is there. Throws UserError.
void make_folder(const std::filesystem::path& path);

// The file gets all of the text or stays as it was. It keeps its mode, and a link to it stays one.
void replace_file(const std::filesystem::path& path, std::string_view text);

std::filesystem::path folder_of(const std::filesystem::path& file);

// Throws UserError if the disk that holds this folder is all but full.
void require_room(const std::filesystem::path& folder);

}  // namespace viewfuzz
