// Joins a list of customers in one process with a log of orders in another. The first sends a
// filter instead of its keys, gets back the orders that may match, and drops the few that do not.

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "siftdb/filter.h"

namespace {

constexpr int kCustomers = 100'000;

[[noreturn]] void Die(const char* call) {
  std::perror(call);
  std::exit(EXIT_FAILURE);
}

// Each side sends one message, which ends where the stream does.
void Send(int socket, std::string_view message) {
  while (!message.empty()) {
    const ssize_t sent = write(socket, message.data(), message.size());
    if (sent < 0) Die("write");
    message.remove_prefix(sent);
  }
  shutdown(socket, SHUT_WR);
}

std::string Receive(int socket) {
  std::string message;
  std::array<char, 4096> buffer;
  while (const ssize_t received = read(socket, buffer.data(), buffer.size())) {
    if (received < 0) Die("read");
    message.append(buffer.data(), received);
  }
  return message;
}

std::string Customer(int number) { return "customer" + std::to_string(number) + "@example.com"; }

// Has one order from each customer. Replies with lines of a customer and an order.
void ServeOrders(int socket) {
  const auto wanted = siftdb::Filter::Load(Receive(socket)).value();
  std::string reply;
  for (int order = 0; order < kCustomers; ++order) {
    const std::string customer = Customer(order);
    if (wanted->MayContain(customer)) reply += customer + ' ' + std::to_string(order) + '\n';
  }
  Send(socket, reply);
}

// Wants the orders of one customer in ten.
void JoinWithOrders(int socket) {
  std::unordered_set<std::string> members;
  for (int number = 0; number < kCustomers; number += 10) members.insert(Customer(number));

  const std::vector<siftdb::FilterKey> keys(members.begin(), members.end());
  const std::string request = siftdb::RibbonFilter::Build(keys, /*rate=*/0.001).value().Save();
  Send(socket, request);

  std::istringstream reply(Receive(socket));
  int joined = 0;
  size_t wasted_bytes = 0;
  for (std::string line; std::getline(reply, line);) {
    if (members.contains(line.substr(0, line.find(' ')))) {
      ++joined;
    } else {
      wasted_bytes += line.size() + 1;
    }
  }

  size_t key_bytes = 0;
  for (const std::string& member : members) key_bytes += member.size() + 1;
  std::cout << "Joined " << joined << " orders, and dropped " << wasted_bytes
            << " bytes of others.\n"
            << "A filter of " << request.size() << " bytes saved "
            << key_bytes - request.size() - wasted_bytes << " bytes over sending the keys.\n";
}

}  // namespace

int main() {
  std::array<int, 2> sockets;
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets.data()) != 0) Die("socketpair");
  const pid_t child = fork();
  if (child < 0) Die("fork");
  if (child == 0) {
    close(sockets[0]);
    ServeOrders(sockets[1]);
    return EXIT_SUCCESS;
  }
  close(sockets[1]);
  JoinWithOrders(sockets[0]);
  int status = 0;
  return wait(&status) == child && status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
