#include "isolation/wire.h"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

namespace viewfuzz {
namespace {

// Anything this large bypasses the buffers.
constexpr std::size_t kBufferBytes = std::size_t{1} << 15;

}  // namespace

void Wire::transfer(std::string& text) {
  text.resize(transferred(text.size()));
  transfer_bytes(std::as_writable_bytes(std::span(text)));
}

void Wire::transfer(std::set<std::string>& texts) {
  std::vector<std::string> items(texts.begin(), texts.end());
  transfer(items);
  texts = {items.begin(), items.end()};
}

void Wire::transfer_bytes(std::span<std::byte> bytes) {
  if (is_sending_) {
    if (unsent_.size() + bytes.size() > kBufferBytes) flush();
    if (bytes.size() > kBufferBytes) {
      write_all(bytes);
    } else {
      unsent_.insert(unsent_.end(), bytes.begin(), bytes.end());
    }
    return;
  }
  while (!bytes.empty()) {
    if (consumed_ < received_.size()) {
      const std::size_t count = std::min(bytes.size(), received_.size() - consumed_);
      std::ranges::copy(std::span(received_).subspan(consumed_, count), bytes.begin());
      consumed_ += count;
      bytes = bytes.subspan(count);
    } else if (bytes.size() > kBufferBytes) {
      bytes = bytes.subspan(read_some(bytes));
    } else {
      received_.resize(kBufferBytes);
      received_.resize(read_some(received_));
      consumed_ = 0;
    }
  }
}

void Wire::write_all(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) throw WireClosed{};
    if (count > 0) bytes = bytes.subspan(count);
  }
}

std::size_t Wire::read_some(std::span<std::byte> room) const {
  for (;;) {
    const ssize_t count = recv(socket_.get(), room.data(), room.size(), 0);
    if (count > 0) return count;
    if (count == 0 || errno != EINTR) throw WireClosed{};
  }
}

void Wire::flush() {
  write_all(unsent_);
  unsent_.clear();
}

}  // namespace viewfuzz
