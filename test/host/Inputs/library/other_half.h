// Stands for another library's type.
#pragma GCC system_header
class half {
public:
  int number = 7;
};
